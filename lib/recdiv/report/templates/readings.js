// Every reading's effect is a faint tick, so that the chosen one is seen among the others.
function strip({ label, points, texts }) {
  const means = points.map(([mean]) => mean).filter(Number.isFinite);
  const [least, most] = [Math.min(0, ...means), Math.max(0, ...means)];
  const x = (value) => 2 + 96 * Math.min(Math.max((value - least) / (most - least || 1), 0), 1) || 0;
  const whisker = shape("line", { class: "x-chosen", y1: 12, y2: 12, "stroke-width": 3 });
  const dot = shape("line", { class: "x-chosen", y1: 12, y2: 12, "stroke-width": 11 });
  const chart = shape("svg", { class: "x-strip", viewBox: "0 0 100 24", preserveAspectRatio: "none", "aria-hidden": true },
    shape("path", { d: means.map((mean) => `M${x(mean).toFixed(2)} 7v10`).join("") }),
    shape("line", { x1: x(0), x2: x(0), y1: 0, y2: 24, style: "stroke-opacity:1" }), whisker, dot);
  const value = element("div", {});
  function update(reading) {
    const [mean, low, high] = points[reading];
    value.textContent = texts[reading];
    fill(whisker, { x1: x(low), x2: x(high) }, []);
    fill(dot, { x1: x(mean), x2: x(mean) + 0.001 }, []);
  }
  return { node: element("div", { class: "x-section" }, element("b", {}, label), value, chart), update };
}

function explorer({ choices, works, effects, claims, verdicts, tints, colour }) {
  const menus = choices.map(([name, values, start]) => {
    const menu = element("select", { "aria-label": name, autocomplete: "off" },
      ...values.map((value) => element("option", {}, value)));
    menu.selectedIndex = start;
    menu.addEventListener("change", update);
    return menu;
  });
  const tint = (verdict) => `background:rgba(${tints[verdict]},0.25)`;
  const banner = element("div", { class: "x-banner", "aria-live": "polite" });
  const strips = effects.map(strip);
  const table = element("div", { class: "x-verdicts" });

  function update() {
    const reading = menus.reduce((number, menu) => number * menu.length + menu.selectedIndex, 0);
    banner.style = tint(works[reading] ? "holds" : "does not hold");
    banner.textContent = works[reading]
      ? "These lists beat random ones."
      : "These lists do not beat random ones, so comparing them says little.";
    for (const each of strips) each.update(reading);
    table.replaceChildren(...verdicts[reading].flatMap(([verdict, count], i) => [
      element("div", {}, element("span", { class: "x-chip", style: tint(verdict) }, verdict),
        element("div", { class: "x-small" }, count)),
      element("div", {}, element("b", {}, `${claims[i][0]} `), claims[i][1]),
    ]));
  }
  update();
  root.style.setProperty("--colour", colour);
  return [
    element("div", { class: "x-choices" }, ...menus.map((menu, i) => element("label", {}, choices[i][0], menu))),
    banner,
    ...strips.map((each) => each.node),
    element("div", { class: "x-small x-section" },
      "The dot is this reading, with its 95% interval. Faint ticks are the other readings, and the upright line is no difference."),
    element("div", { class: "x-section" }, element("b", {}, "Verdicts under this reading"), table),
  ];
}
