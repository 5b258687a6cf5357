const rows = [...document.querySelectorAll("#commits > tbody > tr")];
const texts = rows.map((row) => row.textContent.toLowerCase());
const [search, outcome, rule, count] = ["search", "outcome", "rule", "count"].map((id) => document.getElementById(id));

function filter() {
  const words = search.value.trim().toLowerCase();
  rows.forEach((row, n) => {
    row.hidden = !(
      texts[n].includes(words) &&
      (!outcome.value || row.dataset.outcome === outcome.value) &&
      (!rule.value || row.dataset.rules.split(" ").includes(rule.value))
    );
  });
  count.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown`;
}

for (const control of [search, outcome, rule]) control.addEventListener("input", filter);
filter();
