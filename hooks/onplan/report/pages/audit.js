const rows = [...document.querySelectorAll("#commits > tbody > tr")];
const texts = rows.map((row) => row.textContent.toLowerCase());
const [search, outcome, rule, count] = ["search", "outcome", "rule", "count"].map((id) => document.getElementById(id));

function filter() {
  const words = search.value.trim().toLowerCase();
  rows.forEach((row, n) => {
    row.hidden = !(
      (texts[n].includes(words) || row.dataset.id.startsWith(words)) &&
      (!outcome.value || row.dataset.outcomes.split(" ").includes(outcome.value)) &&
      (!rule.value || row.dataset.rules.split(" ").includes(rule.value))
    );
  });
  count.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown`;
}

for (const control of [search, outcome, rule]) control.addEventListener("input", filter);
// On the way back to the page, a browser restores the controls only after the script has run.
addEventListener("pageshow", () => setTimeout(filter));
filter();
