// A dark colour would vanish on a dark page, so each is mixed with the colour of the text.
const tint = ({ name, colour }) =>
  `--colour:${name === "EASE" ? "currentColor" : `color-mix(in srgb, ${colour} 80%, currentColor)`}`;

function comparison({ columns, genres, liked }, pick) {
  const [history] = columns;
  const row = (heading, cell) =>
    element("tr", {}, element("th", { scope: "row" }, heading),
      ...columns.map((column) => element("td", { style: tint(column) }, ...cell(column))));
  const gap = ({ diversity }) => {
    const size = Math.abs(diversity - history.diversity).toFixed(3);
    return +size ? (diversity > history.diversity ? "+" : "−") + size : size;
  };
  const found = ({ films }) => `${films.filter((film) => film.liked).length} of ${liked}`;
  const genreRow = (genre, g) => {
    const button = element("button", { type: "button", "aria-pressed": false }, genre);
    button.addEventListener("click", () => pick(genre));
    return row(button, ({ shares }) => [
      fill(bar(shares[g], element("u", { style: `left:${100 * history.shares[g]}%` })),
        { role: "img", "aria-label": percent(shares[g]), title: percent(shares[g]) }, []),
    ]);
  };
  return element("table", {},
    element("thead", {}, element("tr", {}, element("td", {}),
      ...columns.map((column) => element("th", { scope: "col", style: tint(column) }, column.name)))),
    element("tbody", {},
      row("Diversity", (column) => [element("b", {}, column.diversity.toFixed(3))]),
      row("Off by", (column) => (column === history ? [] : [gap(column)])),
      row("Likes found", (column) => (column === history ? [] : [found(column)]))),
    element("tbody", {}, ...genres.map(genreRow)));
}

function filmList(column, genre) {
  const mark = (sign, meaning) => element("b", { role: "img", "aria-label": meaning }, ` ${sign}`);
  const line = ({ title, genres, liked, swapped }) =>
    element("li", { title: genres.join(", "), class: !genre ? "" : genres.includes(genre) ? "x-lit" : "x-dim" },
      title,
      ...(swapped ? [mark("⇄", "swapped in")] : []),
      ...(liked ? [mark("✓", "held out and liked")] : []));
  const heading = column.name === "History" ? "History, best rated first" : column.name;
  return element("div", { class: "x-list", style: tint(column) },
    element("b", {}, heading), element("ol", {}, ...column.films.map(line)));
}

function explorer(users) {
  const menu = element("select", { "aria-label": "User", autocomplete: "off" },
    ...users.map((user) => element("option", {}, user.label)));
  const table = element("div", { class: "x-table" });
  const lists = element("div", { class: "x-grid" });
  const rated = element("span", { class: "x-small", "aria-live": "polite" });
  let picked = null;

  function pick(genre) {
    picked = genre === picked ? null : genre;
    for (const button of table.querySelectorAll("button"))
      button.setAttribute("aria-pressed", button.textContent === picked);
    lists.replaceChildren(...users[menu.selectedIndex].columns.map((c) => filmList(c, picked)));
  }
  function update() {
    table.replaceChildren(comparison(users[menu.selectedIndex], pick));
    rated.textContent = `${users[menu.selectedIndex].rated} films rated`;
    pick(null);
  }
  menu.addEventListener("change", update);
  update();
  return [
    element("div", { class: "x-controls" }, menu, rated),
    table,
    element("div", { class: "x-small x-section" },
      "A bar is the share of films in a genre, and its tick the share in the history. Press a genre to find its films below. ✓ was held out, and the user liked it. ⇄ was swapped in by a re-ranker."),
    lists,
  ];
}
