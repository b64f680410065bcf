"use strict";
const section = document.getElementById("students");
const [table, search, status, showAll] = ["table", "input", "output", ".controls button"].map(
  (selector) => section.querySelector(selector),
);
const headers = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator(undefined, { numeric: true });
// Unicode does not decompose these letters.
const ASCII_LETTERS = { ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ı: "i", ŧ: "t", ß: "ss", æ: "ae", œ: "oe", þ: "th" };
const normalizeText = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/[\p{M}'’]/gu, "").replace(/[^ -~]/g, (letter) => ASCII_LETTERS[letter] ?? letter);
const rows = [...table.tBodies[0].rows].map((element) => ({
  element,
  text: normalizeText([...element.querySelectorAll(".text")].map((cell) => cell.textContent).join(" ")),
}));
// Stored in the history entry, so that Back and Reload restore it.
const view = history.state ?? { query: "", column: null, sign: 1, limit: Number(table.dataset.pageSize), scrollTop: 0 };

function saveView() {
  view.scrollTop = table.parentElement.scrollTop;
  history.replaceState(view, "");
}

function filterRows() {
  const words = normalizeText(view.query).split(/\s+/);
  let matchCount = 0;
  for (const { element, text } of rows) {
    element.hidden = !words.every((word) => text.includes(word));
    if (!element.hidden) matchCount += 1;
    element.classList.toggle("later", matchCount > view.limit);
  }
  status.value = `Showing ${Math.min(matchCount, view.limit)} of ${matchCount}`;
  showAll.hidden = matchCount <= view.limit;
}

function sortRows() {
  const header = headers[view.column];
  const compare = header.matches(".text") ? collator.compare : (a, b) => a - b;
  for (const other of headers) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", view.sign > 0 ? "ascending" : "descending");
  for (const row of rows) row.key = row.element.cells[view.column].textContent.trim();
  // An unknown score is not 0: it sorts last in both directions.
  rows.sort((a, b) => !a.key - !b.key || view.sign * compare(a.key, b.key));
  table.tBodies[0].replaceChildren(); // moving attached rows is much slower
  filterRows();
  table.tBodies[0].append(...rows.map((row) => row.element));
}

for (const [column, header] of headers.entries()) {
  header.addEventListener("click", () => {
    Object.assign(view, { column, sign: view.column === column ? -view.sign : 1 });
    sortRows();
  });
}
search.addEventListener("input", () => {
  view.query = search.value;
  filterRows();
  saveView();
});
showAll.addEventListener("click", () => {
  view.limit = rows.length;
  filterRows();
  table.parentElement.focus();
});
addEventListener("click", saveView);
addEventListener("hashchange", saveView);

search.value = view.query;
if (headers[view.column]) sortRows();
else filterRows();
table.parentElement.scrollTop = view.scrollTop;
