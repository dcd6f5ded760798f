// Users' text reaches the page only as textContent, so it is never read as markup.
// A page sets `time`, that axis's label, and `axes`, the first two columns to plot. It may set `fdr`;
// `by`, a column whose groups are drawn apart; and `nights`, as [start, end, period] to shade.
(async () => {
  const section = document.getElementById("explorer");
  const part = (id) => document.getElementById(id);
  const ROWS = 50, BLANK = 255;
  const BOX = { left: 58, right: 548, top: 30, bottom: 334 };

  const unpack = (text) => {
    const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
  };
  const data = await unpack(section.dataset.content).json();
  const points = new Uint8Array(await unpack(section.dataset.points).arrayBuffer());
  const columns = new Map(data.columns), fdr = data.fdr ?? 0.05;
  const isNumeric = (name) => typeof columns.get(name).find((cell) => cell !== null) !== "string";
  const texts = [...columns.keys()].filter((name) => !isNumeric(name));
  const allRows = data.geneOfRow.map((_, row) => row);
  const symbols = data.genes.slice();
  columns.get("symbol")?.forEach((symbol, row) => { if (symbol) symbols[data.geneOfRow[row]] = symbol; });
  const q = columns.get("q_value") ?? [], parts = columns.get(data.by) ?? []; // a table may have no tests
  const state = { rows: allRows, first: 0, sort: q.length ? "p_value" : "amplitude", direction: q.length ? 1 : -1, row: 0, gene: 0, places: [] };

  function add(parent, tag, text = "", attributes = {}) {
    const element = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return element;
  }

  const written = (cell) =>
    typeof cell !== "number" ? cell ?? "" : cell && Math.abs(cell) < 1e-3 ? cell.toExponential(1) : String(cell);

  // A linear map from the values' range onto pixels, with round ticks.
  function axis(values, from, to, steps = [1, 2, 5, 10]) {
    let low = Infinity, high = -Infinity;
    for (const value of values) if (Number.isFinite(value)) { low = Math.min(low, value); high = Math.max(high, value); }
    if (low > high) low = high = 0;
    const margin = (high - low) * 0.04 || 0.5;
    low -= margin; high += margin;
    const rough = (high - low) / 7, power = 10 ** Math.floor(Math.log10(rough));
    const step = power * steps.find((multiple) => multiple * power >= rough);
    const at = (value) => from + ((value - low) / (high - low)) * (to - from);
    at.range = [low, high];
    at.ticks = [];
    for (let tick = Math.ceil(low / step); tick * step <= high; tick++) at.ticks.push(+(tick * step).toPrecision(6));
    return at;
  }

  function wave(panel, gene, time) {
    const terms = panel.coefficients.length / data.genes.length;
    let value = panel.level[gene] ?? NaN;
    for (let term = 0; term < terms; term++) {
      const angle = (2 * Math.PI * (1 + (term >> 1)) * time) / (panel.period[gene] ?? NaN);
      value += (panel.coefficients[gene * terms + term] ?? NaN) * (term % 2 ? Math.sin(angle) : Math.cos(angle));
    }
    return value;
  }

  function drawGene() {
    const { gene } = state, svg = part("curves"), own = parts[state.row] ?? "";
    let place = (gene * points.length) / data.genes.length;
    const groups = data.panels.map((panel) => {
      const first = panel.time[0], span = panel.time.at(-1) - first;
      const dots = panel.time.map((time) => [time, points[place++]])
        .map(([time, code]) => [time, code === BLANK ? NaN : data.low[gene] + code * data.step[gene]]);
      const line = Array.from({ length: 121 }, (_, i) => first + (span * i) / 120).map((t) => [t, wave(panel, gene, t)]);
      return { panel, dots, line: line.filter(([, value]) => Number.isFinite(value)) };
    }).filter(({ panel }) => panel.part === own);
    const key = groups.length > 1 ? 30 + 7 * Math.min(20, Math.max(...groups.map(({ panel }) => panel.name.length))) : 0;
    const all = groups.flatMap((group) => [...group.dots, ...group.line]);
    const x = axis(all.map((point) => point[0]), BOX.left, BOX.right - key, [1, 2, 4, 6, 12]);
    const y = axis(all.map((point) => point[1]), BOX.bottom, BOX.top);
    const middle = { "text-anchor": "middle" }, name = data.genes[gene];
    svg.replaceChildren();
    const title = (symbols[gene] === name ? name : `${symbols[gene]} (${name})`) + (own && ` in ${own}`);
    add(svg, "text", title, { x: BOX.left, y: 18, "font-size": 15, id: "title" });
    for (const [start, end, cycle] of data.nights ?? []) {
      const [first, last] = x.range;
      for (let day = Math.floor(first / cycle) * cycle; day < last; day += cycle) {
        const left = x(Math.max(day + start, first)), width = x(Math.min(day + end, last)) - left;
        if (width > 0) add(svg, "rect", "", { x: left, y: BOX.top, width, height: BOX.bottom - BOX.top, opacity: 0.07 });
      }
    }
    add(svg, "path", "", { d: `M${BOX.left} ${BOX.top}V${BOX.bottom}H${BOX.right - key}`, fill: "none", stroke: "#333" });
    for (const tick of x.ticks) add(svg, "text", tick, { x: x(tick), y: BOX.bottom + 16, ...middle });
    for (const tick of y.ticks) add(svg, "text", tick, { x: BOX.left - 6, y: y(tick) + 4, "text-anchor": "end" });
    add(svg, "text", data.time, { x: 300, y: 372, ...middle });
    add(svg, "text", "Expression (log2)", { transform: "translate(14 182) rotate(-90)", ...middle });
    const colour = (index) => data.colours[index % data.colours.length];
    groups.forEach(({ panel, line }, index) => {
      const look = { fill: "none", stroke: colour(index), "stroke-width": 1.5, "stroke-dasharray": index < 8 ? "none" : "4 3" };
      add(svg, "polyline", "", { points: line.map(([t, value]) => `${x(t)},${y(value)}`).join(" "), ...look });
      if (groups.length === 1) return;
      const top = BOX.top + 16 * index;
      add(svg, "path", "", { d: `M${BOX.right - key + 8} ${top - 4}h16`, ...look });
      add(svg, "text", panel.name.slice(0, 20), { x: BOX.right - key + 28, y: top });
    });
    for (const [group, { panel, dots }] of groups.entries()) dots.forEach(([time, value], index) => {
      if (Number.isNaN(value)) return;
      const dot = add(svg, "circle", "", { cx: x(time) + (groups.length > 4 ? 0 : 5 * (group - (groups.length - 1) / 2)), cy: y(value), r: 3.2, fill: colour(group), opacity: 0.75 });
      add(dot, "title", `${panel.samples[index]}: ${value.toFixed(2)}`);
    });
    part("shown").textContent = "Click a point or a row to see its gene. Rest on a sample for its name."
      + (data.thinned ? " Only some of the samples are drawn; the curves use them all." : "");
  }

  function drawCloud() {
    const [across, up] = ["x", "y"].map((id) => {
      const name = part(id).value, logged = /[pq]_value/.test(name);
      const values = columns.get(name).map((cell) => (cell === null ? NaN : logged ? -Math.log10(cell || 1e-300) : cell));
      return { values, label: logged ? `−log10 ${name}` : name };
    });
    const x = axis(across.values, BOX.left, BOX.right), y = axis(up.values, BOX.bottom, BOX.top);
    const pen = part("cloud").getContext("2d");
    pen.reset();
    pen.scale(2, 2);
    pen.font = "12px system-ui, sans-serif";
    pen.stroke(new Path2D(`M${BOX.left} ${BOX.top}V${BOX.bottom}H${BOX.right}`));
    pen.fillText(`${q.length ? `Blue: q ≤ ${fdr}. ` : ""}Ringed: the gene shown.`, BOX.left, 18);
    pen.textAlign = "end";
    for (const tick of y.ticks) pen.fillText(tick, BOX.left - 6, y(tick) + 4);
    pen.textAlign = "center";
    for (const tick of x.ticks) pen.fillText(tick, x(tick), BOX.bottom + 16);
    pen.fillText(across.label, 300, 372);
    pen.rotate(-Math.PI / 2);
    pen.fillText(up.label, -182, 14);
    pen.rotate(Math.PI / 2);
    state.places = state.rows.map((row) => [x(across.values[row]), y(up.values[row]), row])
      .filter(([left, top]) => Number.isFinite(left + top));
    for (const found of [false, true]) { // discoveries on top
      pen.fillStyle = found ? "#0072b299" : "#88888866";
      for (const [left, top, row] of state.places) if ((q[row] ?? 1) <= fdr === found) pen.fillRect(left - 1.5, top - 1.5, 3, 3);
    }
    pen.strokeStyle = "#d55e00";
    pen.lineWidth = 2;
    for (const [left, top, row] of state.places) if (row === state.row) {
      pen.beginPath();
      pen.arc(left, top, 6, 0, 2 * Math.PI);
      pen.stroke();
    }
  }

  function drawTable() {
    const body = section.querySelector("tbody"), { rows, first } = state;
    body.replaceChildren();
    for (const row of rows.slice(first, first + ROWS)) {
      const line = add(body, "tr", "", row === state.row ? { class: "chosen" } : {});
      for (const cells of columns.values()) add(line, "td", written(cells[row]));
      line.onclick = () => show(row);
    }
    for (const head of section.querySelectorAll("th"))
      head.ariaSort = head.textContent !== state.sort ? null : state.direction > 0 ? "ascending" : "descending";
    part("count").textContent = `${Math.min(first + 1, rows.length)} to ${Math.min(first + ROWS, rows.length)} of ${rows.length.toLocaleString("en")} rows`;
    part("back").disabled = !first;
    part("on").disabled = first + ROWS >= rows.length;
  }

  function arrange() {
    const sought = part("filter").value.trim().toLowerCase(), most = part("most-q").valueAsNumber;
    const keys = columns.get(state.sort);
    state.rows = allRows
      .filter((row) => Number.isNaN(most) || (q[row] ?? Infinity) <= most)
      .filter((row) => !sought || texts.some((name) => columns.get(name)[row].toLowerCase().includes(sought)))
      .sort((a, b) => (keys[a] === null) - (keys[b] === null) || state.direction * ((keys[a] > keys[b]) - (keys[a] < keys[b])));
    state.first = 0;
    drawTable();
    drawCloud();
  }

  function show(row) {
    Object.assign(state, { row, gene: data.geneOfRow[row] });
    const place = state.rows.indexOf(row), frame = section.querySelector(".table");
    if (place >= 0) state.first = place - (place % ROWS);
    group.value = parts[row];
    drawGene();
    drawCloud();
    drawTable();
    const chosen = frame.querySelector(".chosen")?.getBoundingClientRect(), seen = frame.getBoundingClientRect();
    if (chosen && (chosen.top < seen.top + chosen.height || chosen.bottom > seen.bottom)) frame.scrollTop += chosen.top - seen.top - chosen.height;
  }

  const group = add(part("gene").closest(".row"), "select", "", { id: "group", "aria-label": data.by ?? "" });
  part("suggestions").after(group);
  group.hidden = !parts.length;
  for (const name of new Set(parts)) group.add(new Option(name, name));
  group.onchange = () => show(allRows.find((row) => data.geneOfRow[row] === state.gene && parts[row] === group.value));
  part("most-q").parentNode.hidden = !q.length;

  part("gene").oninput = ({ target }) => {
    const typed = target.value.trim().toLowerCase();
    const having = (test) => data.genes.flatMap((name, gene) => ([name, symbols[gene]].some((n) => test(n.toLowerCase())) ? [gene] : []));
    const like = having((name) => name.startsWith(typed)), gene = having((name) => name === typed)[0] ?? new Map(data.otherNames).get(typed) ?? like[0];
    part("suggestions").replaceChildren(...like.slice(0, 20).map((one) => new Option(symbols[one])));
    const [shown, all] = [state.rows, allRows].map((rows) => rows.filter((one) => data.geneOfRow[one] === gene));
    const own = shown.length ? shown : all, row = own.find((one) => parts[one] === parts[state.row]) ?? own[0];
    if (row === undefined) {
      part("shown").textContent = `The table has no gene ${target.value}.`;
      part("curves").replaceChildren();
      add(part("curves"), "text", "No such gene", { x: BOX.left, y: 18, "font-size": 15, id: "title" });
    } else if (typed) show(row);
  };
  part("cloud").onclick = ({ target, offsetX, offsetY }) => {
    const zoom = 560 / target.clientWidth;
    const gap = ([left, top]) => Math.hypot(left - offsetX * zoom, top - offsetY * zoom);
    const nearest = state.places.reduce((best, place) => (gap(place) < gap(best) ? place : best), [Infinity, 0]);
    if (gap(nearest) < 20) show(nearest[2]);
  };
  part("filter").oninput = part("most-q").oninput = arrange;
  for (const [id, step] of [["back", -ROWS], ["on", ROWS]]) part(id).onclick = () => { state.first += step; drawTable(); };
  ["x", "y"].forEach((id, index) => {
    for (const name of [...columns.keys()].filter(isNumeric)) part(id).add(new Option(name, name, false, name === data.axes[index]));
    part(id).onchange = drawCloud;
  });
  for (const name of columns.keys()) add(add(section.querySelector("thead tr"), "th"), "button", name).onclick = () => {
    state.direction = name === state.sort ? -state.direction : 1;
    state.sort = name;
    arrange();
  };

  arrange();
  show(state.rows.find((row) => columns.get("amplitude")?.[row]) ?? state.rows[0]); // a gene with a curve
  section.hidden = false;
})();
