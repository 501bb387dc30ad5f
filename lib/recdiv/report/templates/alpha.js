function panel(curve, alphas) {
  const known = curve.points.map((point, i) => [alphas[i], ...point]).filter((p) => p[1] !== null);
  const means = known.map((point) => point[1]);
  // One wild interval must not flatten the curve, so the axis allows for a typical one.
  const widths = known.map(([, , low, high]) => high - low).sort((a, b) => a - b);
  const [least, most] = [Math.min(...means), Math.max(...means)];
  const room = 0.6 * widths[widths.length >> 1] + 0.06 * (most - least) || 1;
  const x = (alpha) => 6 + 188 * alpha;
  const y = (value) => 80 - 78 * Math.min(Math.max((value - least + room) / (most - least + 2 * room), 0), 1);
  const path = (points, k) => points.map((p) => `${x(p[0])},${y(p[k] ?? p[1])}`).join(" ");

  const cursor = shape("line", { class: "x-cursor", y1: 2, y2: 80 });
  const dot = shape("circle", { r: 4.5 });
  const chart = shape(
    "svg",
    { viewBox: "0 0 200 96", role: "img", "aria-label": `${curve.label} against α` },
    shape("polygon", { points: `${path(known, 2)} ${path([...known].reverse(), 3)}` }),
    shape("line", { x1: x(0), x2: x(1), y1: 80, y2: 80 }),
    shape("polyline", { points: path(known, 1) }),
    ...["0", "α", "1"].map((label, i) => shape("text", { x: x(i / 2), y: 93 }, label)),
    cursor,
    dot,
  );
  const value = element("div", { class: "x-value" });
  const change = element("div", { class: "x-small x-change" });
  const heading = element("b", {}, curve.label);
  const better = element("div", { class: "x-small" }, `${curve.better} is better`);

  function update(i) {
    const [mean] = curve.points[i];
    value.textContent = curve.values[i];
    const signed = curve.changes[i].replace(/^(?=\d)/, "+").replace(" (", "\n(");
    change.textContent = i ? `Change ${signed}` : "The baseline";
    fill(cursor, { x1: x(alphas[i]), x2: x(alphas[i]) }, []);
    fill(dot, mean === null ? { r: 0 } : { r: 4.5, cx: x(alphas[i]), cy: y(mean) }, []);
  }
  return { node: element("div", {}, heading, better, value, chart, change), update };
}

function explorer({ alphas, curves, favourites, start, colour }) {
  const slider = element("input", {
    type: "range", min: 0, max: alphas.length - 1, value: start, "aria-label": "α", autocomplete: "off",
  });
  const reading = element("output", { class: "x-value" });
  const panels = curves.map((curve) => panel(curve, alphas));
  const top = element("div", { class: "x-favourites" });

  function update() {
    const i = slider.valueAsNumber;
    reading.textContent = `α = ${alphas[i]}`;
    slider.setAttribute("aria-valuetext", alphas[i]);
    for (const each of panels) each.update(i);
    top.replaceChildren(
      ...favourites[i].flatMap(([title, share, ratings]) => [
        element("span", {}, title),
        bar(share),
        element("span", {}, percent(share)),
        element("span", { class: "x-small" }, `${ratings} rating${ratings === 1 ? "" : "s"}`),
      ]),
    );
  }
  slider.addEventListener("input", update);
  update();
  root.style.setProperty("--colour", colour);
  const ends = ["ratings alone (UBCF)", "diversity alone"].map((end) => element("span", {}, end));
  return [
    element("div", { class: "x-controls" }, reading,
      element("div", {}, slider, element("div", { class: "x-small x-ends" }, ...ends))),
    element("div", { class: "x-grid" }, ...panels.map((each) => each.node)),
    element("div", { class: "x-section" }, element("b", {}, "The most recommended items"),
      element("div", { class: "x-small" }, "in the first fold: the share of lists that hold each, and its training ratings"), top),
    element("div", { class: "x-small x-section" },
      "Changes are from α = 0, paired by user. Bands and brackets are 95% intervals. Each curve has its own vertical scale, which need not start at 0."),
  ];
}
