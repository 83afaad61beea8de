// The view of names and entities. The address says what it shows, so Back and bookmarks work.

import { browseLink, byId, counted, describe, element, measure, ranking } from "./elements.js";
import { call, latest } from "./server.js";

const MOST = 10000;
const AT_FIRST = 20;

/** Show the senses of `name`, and the entity `id` or else the one that the name most likely stands for. */
export const browse = latest("Looking up…", async (signal, name, id) => {
  const get = async (path, query) => (await call(path, { query: { ...query, limit: MOST }, signal })).json();
  byId("name").value = name ?? "";
  const { names } = name ? await get("lookup", { name }) : { names: [] };
  const wanted = id ?? names[0]?.senses[0]?.id ?? name;
  const entity = wanted && (await get("entity", { id: wanted }).catch(unlessMissing));
  const cards = names.map((spelling) => spellingCard(spelling, name, entity?.id));
  if (name && !names.length) {
    const note = entity ? " is an id or a title, and no link uses it as a name." : " is not in this knowledge base.";
    cards.push(element("p", { className: "card" }, element("span", {}, element("bdi", {}, `“${name}”`), note)));
  }
  // A link that was followed by keyboard is about to be replaced.
  const focused = byId("browse-view").contains(document.activeElement) && document.activeElement.href;
  byId("names").replaceChildren(...cards);
  byId("entity").replaceChildren(...(entity ? entityParts(entity) : []));
  byId("entity").hidden = !entity;
  [...byId("browse-view").querySelectorAll("a")].find((link) => link.href === focused)?.focus();
  if (entity && id) byId("entity").scrollIntoView({ block: "nearest" });
});

function unlessMissing(error) {
  if (error.status !== 404) throw error;
}

/** A ranking of the first items and a button for the rest, or of all. */
function shortened(items, row, noun, showsAll = false) {
  if (showsAll || items.length <= AT_FIRST) return [ranking(items.map(row))];
  const first = ranking(items.slice(0, AT_FIRST).map(row));
  const more = element("button", { className: "more" }, `Show all ${items.length.toLocaleString("en")} ${noun}`);
  more.addEventListener("click", () => {
    first.append(...ranking(items.slice(AT_FIRST).map(row)).children);
    first.children[AT_FIRST].querySelector("a").focus();
    more.remove();
  });
  return [first, more];
}

function spellingCard({ name, links, documents, linked_documents: linked, senses }, asked, shownId) {
  const use = documents ? `, and linked in ${linked.toLocaleString("en")} of ${counted(documents, "article")}` : "";
  const row = (sense) => [
    browseLink({ name: asked, id: sense.id }, sense.title, sense.id === shownId),
    sense.type,
    measure(sense.commonness, `${(100 * sense.commonness).toFixed(1)}%`),
  ];
  return element(
    "section",
    { className: "card" },
    element("h2", { dir: "auto" }, name),
    element("p", { className: "quiet" }, `The anchor of ${counted(links, "link")}${use}`),
    ...shortened(senses, row, "senses", senses.findIndex(({ id }) => id === shownId) >= AT_FIRST),
  );
}

function entityParts(entity) {
  const most = Math.max(1, ...entity.names.map(({ count }) => count));
  const row = ({ name, count }) => [
    browseLink({ name, id: entity.id }, name),
    null,
    measure(count / most, count.toLocaleString("en")),
  ];
  return [
    ...describe(entity, entity.first_sentence, [["Linked", counted(entity.links, "time")]]),
    ...(entity.names.length ? [element("h3", {}, "Names"), ...shortened(entity.names, row, "names")] : []),
  ];
}

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  const name = byId("name").value.trim();
  const address = `#browse?${new URLSearchParams({ name })}`;
  if (location.hash === address) browse(name);
  else location.hash = address;
});
