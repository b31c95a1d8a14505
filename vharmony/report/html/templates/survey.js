// Sorts and filters the ranking. The page is complete without this script.
const form = document.getElementById("controls");
const tableBody = document.querySelector(".ranking tbody");
const languages = [...tableBody.rows].map((row) => ({
  row,
  name: row.cells[0].textContent,
  systems: [...row.querySelectorAll("[data-feature]")].map((element) => element.dataset),
  detailsHeading: document.querySelector(row.querySelector("a").hash),
}));
const normaliseText = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const collator = new Intl.Collator(undefined, { numeric: true });

function updateRanking(event) {
  const { search, verdict, feature, order, reverse } = Object.fromEntries(new FormData(form));
  // If a feature is selected, a language's strength is that of its system in that feature.
  const findSystem = (language) => language.systems.find((system) => !feature || system.feature === feature);
  const getSortKey = (language) =>
    Number(order === "strength" ? findSystem(language)?.strength : language.row.dataset[order]);
  const sign = reverse ? -1 : 1;
  const compareLanguages =
    order === "name"
      ? (a, b) => sign * collator.compare(a.name, b.name)
      : (a, b) => isNaN(getSortKey(a)) - isNaN(getSortKey(b)) || sign * (getSortKey(b) - getSortKey(a)) || 0;
  let visibleCount = 0;
  for (const language of [...languages].sort(compareLanguages)) {
    const { row, name, detailsHeading } = language;
    const isVisible =
      normaliseText(name).includes(normaliseText(search)) &&
      (!verdict || row.classList.contains(verdict)) &&
      (!feature || Boolean(findSystem(language)));
    row.hidden = detailsHeading.hidden = detailsHeading.nextElementSibling.hidden = !isVisible;
    visibleCount += isVisible;
    if (event.target.name !== "search") tableBody.append(row); // the search text does not affect the order
  }
  document.getElementById("showing").textContent =
    visibleCount < languages.length ? `Showing ${visibleCount} of the ${languages.length} lists.` : "";
}

form.hidden = languages.length < 3;
form.addEventListener("input", updateRanking);
form.addEventListener("submit", (event) => event.preventDefault());
