const stops = [...document.querySelectorAll(".stop")];
const folds = [...document.querySelectorAll(".fold, .file.quiet")];
const toggle = document.getElementById("toggle");

// Moves the focus to the next run of lines to read, or with -1 to the one before.
function move(step) {
  const side = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const ahead = stops.filter((stop) => document.activeElement.compareDocumentPosition(stop) & side);
  const next = step > 0 ? ahead[0] : ahead.at(-1);
  if (next) {
    next.closest("details").open = true;
    next.focus({ preventScroll: true });
    next.scrollIntoView({ block: "center" });
  }
}

document.addEventListener("keydown", (event) => {
  const step = { j: 1, k: -1 }[event.key];
  if (step && !event.ctrlKey && !event.metaKey && !event.altKey) move(step);
});

toggle.addEventListener("click", () => {
  const open = toggle.getAttribute("aria-pressed") !== "true";
  toggle.setAttribute("aria-pressed", open);
  for (const fold of folds) fold.open = open;
});
