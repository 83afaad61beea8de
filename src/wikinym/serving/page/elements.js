// The pieces that both views are made of. Strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

export function badge(type) {
  if (!type) return null;
  const label = element("span", { className: "key" }, type);
  label.dataset.type = type;
  return element("span", { className: "wikinym badge" }, label);
}

/** A bar filled to `share`, and a figure beside it. */
export function measure(share, figure) {
  const fill = element("span", { className: "fill" });
  fill.style.width = `${100 * share}%`;
  const track = element("span", { className: "track" }, fill);
  return element("span", { className: "measure" }, track, element("span", {}, figure));
}

export function browseLink(query, text, isCurrent = false) {
  const href = `#browse?${new URLSearchParams(query)}`;
  return element("a", { href, ariaCurrent: isCurrent ? "true" : null }, element("bdi", {}, text));
}

/** A list whose rows are a link, an optional type and a measure. */
export function ranking(rows) {
  const item = ([link, type, amount]) => element("li", {}, element("span", {}, link, " ", badge(type)), amount);
  return element("ul", { className: "ranking" }, ...rows.map(item));
}

function outsideLink(url, text) {
  if (!/^https?:\/\//.test(url)) return null;
  return element("a", { href: url, target: "_blank", rel: "noreferrer" }, text);
}

/** The heading, first sentence and facts of an entity. `facts` are further pairs of label and value. */
export function describe(entity, firstSentence, facts) {
  const { id, title, type, fine_type: fineType, wikidata, url } = entity;
  const rows = [
    ["Type", (type || fineType) && element("span", {}, badge(type), " ", fineType)],
    ["Id", id && id !== wikidata && element("bdi", {}, id)],
    ["Wikidata", wikidata && outsideLink(`https://www.wikidata.org/wiki/${wikidata}`, wikidata)],
    ["Article", url && outsideLink(url, URL.parse(url)?.host ?? url)],
    ...facts,
  ];
  const cells = ([label, value]) => (value ? [element("dt", {}, label), element("dd", {}, value)] : []);
  return [
    element("h2", { dir: "auto" }, title),
    ...(firstSentence ? [element("p", { dir: "auto" }, firstSentence)] : []),
    element("dl", {}, ...rows.flatMap(cells)),
  ];
}
