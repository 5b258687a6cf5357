const files = [...document.querySelectorAll(".file")];
const entries = [...document.querySelectorAll("#contents > li")];
const [filter, toggle, progress] = ["filter", "toggle", "progress"].map((id) => document.getElementById(id));
const OVERLAP = 40; // pixels that stay in view from one screen to the next
const NEAR = 6;

const topOf = (element) => element.getBoundingClientRect().top;
const bottomOf = (element) => element.getBoundingClientRect().bottom;
const headerHeight = (file) => file.querySelector("summary").offsetHeight;
const stopsOf = (file) => (file.open && !file.hidden ? [...file.querySelectorAll(".stop")] : []);

// The position of the file that is at the top of the window, or of the first one below that.
function currentFile() {
  return files.findIndex((file) => !file.hidden && bottomOf(file) > headerHeight(file) + NEAR);
}

// Puts the start of a run of lines right below its file's header, or its end at the bottom of the window.
function show(stop, fromItsEnd) {
  const file = stop.closest(".file");
  for (const other of files) other.lastElementChild.style.contentVisibility = other === file ? "visible" : "";
  stop.focus({ preventScroll: true });
  const isTall = bottomOf(stop) - topOf(stop) > innerHeight - headerHeight(file);
  scrollBy(0, fromItsEnd && isTall ? bottomOf(stop) - innerHeight : topOf(stop) - headerHeight(file));
}

// Both keys go by what is on the screen, so they carry on from wherever the reader has scrolled to.
function next() {
  const start = currentFile();
  for (const file of start < 0 ? [] : files.slice(start)) {
    const edge = headerHeight(file);
    for (const stop of stopsOf(file)) {
      if (topOf(stop) > edge + NEAR) return show(stop);
      if (bottomOf(stop) > innerHeight + 1) return scrollBy(0, Math.max(innerHeight - edge - OVERLAP, 19));
    }
  }
}

function previous() {
  const start = currentFile();
  for (const file of (start < 0 ? [...files] : files.slice(0, start + 1)).reverse()) {
    const edge = headerHeight(file);
    for (const stop of stopsOf(file).reverse()) {
      if (topOf(stop) >= edge - NEAR) continue;
      if (bottomOf(stop) <= edge + NEAR) return show(stop, true);
      return scrollBy(0, Math.max(topOf(stop) - edge, edge + OVERLAP - innerHeight));
    }
  }
}

function toggleDictated() {
  const open = toggle.getAttribute("aria-pressed") !== "true";
  toggle.setAttribute("aria-pressed", open);
  toggle.textContent = `${open ? "Hide" : "Show"} dictated lines`;
  for (const fold of document.querySelectorAll(".fold, .file.quiet")) fold.open = open;
}

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/);
  files.forEach((file, n) => {
    const text = file.firstElementChild.firstElementChild.textContent.toLowerCase();
    file.hidden = entries[n].hidden = !words.every((word) => text.includes(word));
  });
}

// A mark is kept for this very change to the file, so one that has changed since is to be read again.
function stored(file, isRead) {
  const key = `onplan read ${file.dataset.path} ${file.dataset.version}`;
  try {
    if (isRead !== undefined) isRead ? localStorage.setItem(key, "1") : localStorage.removeItem(key);
    return localStorage.getItem(key) !== null;
  } catch {
    return Boolean(isRead); // the browser allows no storage, so the mark lasts only while the page is open
  }
}

function showMark(n, isRead) {
  files[n].querySelector(".mark").checked = isRead;
  entries[n].classList.toggle("read", isRead);
  if (isRead) files[n].open = false;
}

function showProgress() {
  progress.textContent = `${document.querySelectorAll("#contents .read").length} of ${files.length} files read`;
}

function mark(n, isRead) {
  showMark(n, stored(files[n], isRead));
  files[n].open = !isRead;
  if (topOf(files[n]) < 0) files[n].scrollIntoView();
  showProgress();
}

function markCurrent() {
  const n = currentFile();
  if (n >= 0 && topOf(files[n]) < innerHeight) mark(n, !files[n].querySelector(".mark").checked);
}

// A link may lead into a file that is filtered out, folded or marked as read.
function follow(event) {
  const target = document.getElementById(event.target.closest("a")?.hash.slice(1));
  if (!target) return;
  const file = target.closest(".file");
  file.hidden = false;
  file.lastElementChild.style.contentVisibility = "visible";
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  event.preventDefault();
  location.hash = target.id;
  target.scrollIntoView();
  // The files above are not laid out yet. In view they would grow, and push the line off the screen.
  if (topOf(file) > 0) file.scrollIntoView();
}

const keys = { j: next, k: previous, d: toggleDictated, m: markCurrent, "/": () => filter.focus() };
document.addEventListener("keydown", (event) => {
  if (event.target === filter) {
    if (event.key === "Enter") filter.blur();
  } else if (keys[event.key] && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    keys[event.key]();
  }
});
document.addEventListener("click", follow);
toggle.addEventListener("click", toggleDictated);
filter.addEventListener("input", applyFilter);
addEventListener("pageshow", applyFilter);
files.forEach((file, n) => {
  file.querySelector(".mark").addEventListener("change", (event) => mark(n, event.target.checked));
  showMark(n, stored(file));
});
showProgress();
