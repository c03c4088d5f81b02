"use strict";
const form = document.getElementById("filter");
const { words, set, status: result, invention, count } = form.elements;
const cards = [...document.querySelectorAll(".task")];

function textOf(card) {
  const parts = [...card.querySelectorAll("h3, pre, .note")];
  return (card.searchable ??= parts.map((part) => part.textContent).join(" ").toLowerCase());
}

function filter() {
  const wanted = words.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (card) =>
    (!set.value || card.dataset.set === set.value) &&
    (!result.value || result.value.split(" ").includes(card.dataset.status)) &&
    (!invention.value || card.dataset.uses.split(" ").includes(invention.value)) &&
    wanted.every((word) => textOf(card).includes(word));
  cards.forEach((card) => (card.hidden = !matches(card)));
  count.textContent = `${cards.filter((card) => !card.hidden).length} of ${cards.length}`;
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
filter();

// A link may ask for the tasks that use an invention, or lead to a task that the filter hides.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  const target = link && document.getElementById(link.getAttribute("href").slice(1));
  if (target?.hidden || link?.dataset.filter) {
    form.reset();
    invention.value = link.dataset.filter ?? "";
    filter();
  }
});

const graph = document.getElementById("graph");
if (graph) {
  graph.scrollLeft = (graph.scrollWidth - graph.clientWidth) / 2;
  const light = (event) => {
    const node = event.target.closest(".node")?.dataset.node;
    for (const edge of graph.querySelectorAll(".edge")) {
      edge.classList.toggle("lit", edge.dataset.ends.split(" ").includes(node));
    }
  };
  graph.addEventListener("pointerover", light);
  graph.addEventListener("focusin", light);
}
