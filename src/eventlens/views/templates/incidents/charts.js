function shape(tag, attributes, ...children) {
  const made = document.createElementNS(element("map").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const DAY = 86_400_000;
const isoDay = (time) => new Date(time).toISOString().slice(0, 10);

/** The first and the last day of a date that may be only a month or a year. */
function daysOf(date) {
  const first = `${date}-01-01`.slice(0, 10);
  const after = new Date(first);
  if (date.length === 4) after.setUTCFullYear(after.getUTCFullYear() + 1);
  else if (date.length === 7) after.setUTCMonth(after.getUTCMonth() + 1);
  else after.setUTCDate(after.getUTCDate() + 1);
  return [first, isoDay(after - DAY)];
}

/** A bar for each day, month or year. `choose` is given a bar's first and last day. */
function drawTimeline(rows, choose) {
  const [width, height, foot] = [600, 210, 22];
  const days = rows.map((row) => row.day).filter(Boolean).sort();
  // A few mentions of long ago would squeeze all the rest into one bar.
  const [middle, last] = [days[Math.floor(days.length / 10)], days.at(-1)];
  const span = (from) => (new Date(daysOf(last)[1]) - new Date(daysOf(from)[0])) / DAY;
  const first = days.find((day) => span(day) <= 1.3 * span(middle) + 7);
  const size = !first ? 4 : span(first) > 2500 ? 4 : span(first) > 80 ? 7 : 10;
  const bars = new Map();
  for (let day = first && daysOf(first)[0]; day && day <= daysOf(last)[1] && bars.size < 300;) {
    bars.set(day.slice(0, size), { dated: 0, reported: 0 });
    day = isoDay(+new Date(daysOf(day.slice(0, size))[1]) + DAY);
  }
  let missing = 0;
  for (const { day, cells } of rows) {
    const bar = day && bars.get(day.slice(0, size));
    if (bar) bar[cells.date ? "dated" : "reported"] += 1;
    else missing += 1;
  }
  const most = Math.max(1, ...[...bars.values()].map((bar) => bar.dated + bar.reported));
  const [step, unit] = [width / Math.max(bars.size, 6), (height - foot - 16) / most];
  const labelled = Math.ceil(90 / step);
  const shapes = [...bars].flatMap(([date, { dated, reported }], number) => {
    const [x, total] = [number * step, dated + reported];
    const part = (kind, count, below) => shape("rect", {
      class: kind, x: x + step * 0.08, width: step * 0.84, y: height - foot - (below + count) * unit, height: count * unit,
    });
    const bar = shape("g", { class: "bar" }, shape("title", {}, `${date}: ${counted(total, "incident")}`),
      part("dated", dated, 0), part("reported", reported, dated));
    bar.addEventListener("click", () => choose(...daysOf(date)));
    const label = number % labelled || x > width - 70 ? [] : [shape("text", { x, y: height - 6 }, date)];
    const top = total === most || (total && step > 22) ? [shape("text", { class: "top", x: x + step / 2, y: height - foot - total * unit - 4 }, total)] : [];
    return [bar, ...label, ...top];
  });
  element("timeline").setAttribute("viewBox", `0 0 ${width} ${height}`);
  element("timeline").replaceChildren(shape("line", { x1: 0, x2: width, y1: height - foot, y2: height - foot }), ...shapes);
  element("timeline-note").textContent = "Pale bars have no date in the text, and stand at the day of their first report."
    + (missing ? ` Not drawn, as undated, vague or much earlier: ${missing.toLocaleString("en")}.` : "");
}

/** A dot for each place, in a frame that just holds them all. `choose` is given a place's name. */
function drawMap(rows, choose) {
  const placed = rows.filter((row) => row.point);
  const places = new Map();
  for (const { point, cells } of placed) {
    const key = point.join();
    if (!places.has(key)) places.set(key, { x: point[0], y: -point[1], name: cells.place, count: 0 });
    places.get(key).count += 1;
  }
  const dots = [...places.values()].sort((a, b) => b.count - a.count);
  const range = (axis, empty) => (dots.length ? [Math.min, Math.max].map((end) => end(...dots.map((dot) => dot[axis]))) : empty);
  const [[left, right], [top, bottom]] = [range("x", [-150, 150]), range("y", [-60, 45])];
  const [width, height] = [600, 210];
  const scale = Math.max((right - left) / width, (bottom - top) / height, 0.03) * 1.25; // Degrees to a pixel.
  const frame = [(left + right - width * scale) / 2, (top + bottom - height * scale) / 2, width * scale, height * scale];
  element("map").setAttribute("viewBox", frame.join(" "));
  const labelled = [];
  element("dots").replaceChildren(...dots.flatMap(({ x, y, name, count }) => {
    const radius = scale * (3 + 9 * Math.sqrt((count - 1) / dots[0].count));
    const dot = shape("circle", { cx: x, cy: y, r: radius }, shape("title", {}, `${name}: ${counted(count, "incident")}`));
    dot.addEventListener("click", () => choose(name));
    const crowded = labelled.length > 7 || labelled.some((at) => Math.abs(at.x - x) < 90 * scale && Math.abs(at.y - y) < 14 * scale);
    if (crowded) return [dot];
    labelled.push({ x, y });
    const place = `translate(${x + radius} ${y}) scale(${scale})`;
    return [dot, shape("text", { transform: place, x: 2, y: 4 }, name.replace(/, [A-Z]{2}$/, ""))];
  }));
  const missing = rows.length - placed.length;
  element("map-note").textContent = missing ? `Without coordinates: ${missing.toLocaleString("en")}.` : "";
}
