// Turns the answer boxes of widgets.html.j2 into the text of answers.txt and back, and draws a
// design on its plot. Nothing here marks an answer.

const BLANK = "?"; // an empty box of a list: no reader takes it for a number

function boxesIn(root) {
  return [...root.querySelectorAll("[data-field]")].map(box => ({
    name: box.dataset.field,
    shape: box.dataset.shape?.split(" ").map(Number),
    single: !box.matches(".wide"), // each of its inputs takes one number or word
    inputs: [...box.querySelectorAll("input, select")],
  }));
}

function keyboardSigns(text) {
  return text.replace(/[−–—]/g, "-").replace(/[！-～]/g, sign => sign.normalize("NFKC")).trim();
}

// One box's number. 0,5 can only be a half here, but 1,250 may be either of two numbers.
function entryOf(input) {
  const text = keyboardSigns(input.value);
  const decimalComma = /^[-+]? ?\d*,\d+(e[-+]?\d+)?$/i.test(text) && !/^[-+]? ?[1-9]\d{0,2},\d{3}$/.test(text);
  return decimalComma ? text.replace(",", ".") : text;
}

function textOf({ shape, single, inputs }) {
  if (!shape) return single ? entryOf(inputs[0]) : inputs[0].value.trim();
  const typed = inputs.map(entryOf);
  if (!typed.some(Boolean)) return "";
  // Brackets keep whatever was typed in one box together.
  const entries = typed.map(text => (/[,;]/.test(text) ? `(${text})` : text || BLANK));
  const list = items => `[${items.join(", ")}]`;
  if (shape.length === 1) return list(entries);
  const [rows, columns] = shape;
  return list(Array.from({ length: rows }, (_, i) => list(entries.slice(i * columns, (i + 1) * columns))));
}

// {"1.W": "[1, 2]", ...} for every answer in which something is typed.
function readBoxes(root) {
  return Object.fromEntries(boxesIn(root).map(box => [box.name, textOf(box)]).filter(([, text]) => text));
}

// Splits at the separators that are outside every bracket. Null if the brackets do not balance.
function splitOutside(text, separator) {
  const parts = [""];
  let depth = 0;
  for (const sign of text) {
    depth += "[(".includes(sign) - "])".includes(sign);
    if (depth < 0) return null;
    if (depth === 0 && separator.test(sign)) parts.push("");
    else parts[parts.length - 1] += sign;
  }
  return depth ? null : parts.map(part => part.trim());
}

function unbracketed(text) {
  const inside = text.match(/^\[(.*)\]$|^(?:np\.array)?\((.*)\)$/s)?.slice(1).join("").trim();
  return inside && splitOutside(inside, /,/) ? inside : text;
}

// The entries of a plainly written list or matrix, row by row; null for anything else.
function rowsOf(text) {
  text = unbracketed(unbracketed(keyboardSigns(text)));
  const nested = splitOutside(text, /[,;\s]/)?.filter(Boolean);
  if (!nested || /\d,0\d/.test(text)) return null;
  const lines = nested.every(part => /^\[.*\]$/s.test(part)) ? nested.map(unbracketed) : splitOutside(text, /[;\n]/);
  const rows = lines.filter(Boolean).map(line => {
    const byCommas = splitOutside(line, /,/) ?? [""];
    return byCommas.length > 1 ? byCommas : splitOutside(line, /\s/)?.filter(Boolean) ?? [""];
  });
  const unclear = entry => !entry || /[[\]]|^[*/^]|[-+*/^]$/.test(entry);
  return rows.flat().some(unclear) ? null : rows;
}

// What goes in each input of a box, or null if the text does not fit it.
function entriesFor({ shape, inputs }, text) {
  if (!text) return inputs.map(() => "");
  if (inputs[0].options) {
    const option = [...inputs[0].options].find(option => option.value === text.toLowerCase());
    return option ? [option.value] : null;
  }
  if (!shape) return text.includes("\n") ? null : [text];
  const rows = rowsOf(text);
  if (!rows || rows.flat().length !== inputs.length) return null;
  const fits = shape.length === 2 && !shape.includes(1)
    ? rows.every(row => row.length === shape[1])
    : rows.length === 1 || rows.length === inputs.length;
  return fits ? rows.flat().map(entry => (entry === BLANK ? "" : entry)) : null;
}

// Returns the answers that it could not place. Their boxes, like those not named, stay as they are.
function fillBoxes(root, answers) {
  const unplaced = { ...answers };
  for (const box of boxesIn(root)) {
    const entries = box.name in answers && entriesFor(box, answers[box.name].trim());
    if (!entries) continue;
    box.inputs.forEach((input, i) => (input.value = entries[i]));
    delete unplaced[box.name];
  }
  drawBoundaries(root);
  return unplaced;
}

// Enough for a picture: products and quotients of decimals and their roots. Otherwise NaN.
function roughly(text) {
  const [, sign, rest] = text.replace(/\s/g, "").match(/^([-+]?)(.*)$/);
  let value = sign === "-" ? -1 : 1;
  for (const part of rest.split(/(?=[*/])/)) {
    const [, operator, root, digits] = part.match(/^([*/]?)(sqrt|√)?\(?(-?[\d.]+(?:e-?\d+)?)\)?$/) ?? [];
    const factor = root ? Math.sqrt(digits) : Number(digits);
    value = operator === "/" ? value / factor : value * factor;
  }
  return value;
}

// Each neuron of problem `number` that is typed in full, as [its row, w1, w2, b].
function neuronsOf(root, number) {
  const [W, b] = ["W", "b"].map(name => boxesIn(root).find(box => box.name === `${number}.${name}`));
  const numbers = box => (box.shape ? box.inputs.map(entryOf) : rowsOf(textOf(box))?.flat() ?? []).map(roughly);
  const weights = W ? numbers(W) : [];
  return Array.from({ length: weights.length / 2 }, (_, i) => [i, weights[2 * i], weights[2 * i + 1], b ? numbers(b)[i] : 0])
    .filter(neuron => neuron.every(Number.isFinite) && (neuron[1] || neuron[2]));
}

function boundaryMarkup(svg, [row, w1, w2, b], named) {
  const [left, right, bottom, top] = svg.dataset.frame.split(" ").map(Number);
  const [near, far] = svg.dataset.area.split(" ").map(Number);
  const corners = [[left, bottom, near, far], [right, bottom, far, far], [right, top, far, near], [left, top, near, near]]
    .map(([p1, p2, x, y]) => ({ n: w1 * p1 + w2 * p2 + b, at: [x, y] }));
  const ends = [], side = [];
  corners.forEach((u, i) => {
    const v = corners[(i + 1) % 4];
    if (u.n >= 0) side.push(u.at);
    if (u.n >= 0 === v.n >= 0) return;
    ends.push(u.at.map((x, j) => x + (u.n / (u.n - v.n)) * (v.at[j] - x)));
    side.push(ends.at(-1));
  });
  const colour = ["#17508f", "#a8480b", "#1b6e37", "#7a2d8c"][row % 4];
  const [x, y] = ends[0]?.map((at, j) => at + 0.12 * (ends[1][j] - at)) ?? [];
  return `<polygon points="${side.join(" ")}" fill="${colour}" fill-opacity="0.14"/>
    <polyline points="${ends.join(" ")}" stroke="${colour}" stroke-width="1.8"/>` +
    (named && ends.length ? `<text x="${x + 4}" y="${y - 4}" fill="${colour}" font-weight="bold">${row + 1}</text>` : "");
}

function drawBoundaries(root) {
  for (const svg of root.querySelectorAll(".plot[data-live] svg")) {
    const neurons = neuronsOf(root, svg.parentNode.dataset.live);
    const named = neurons.some(([row]) => row > 0);
    svg.querySelector(".live")?.remove();
    // Just above the background, so that the points stay on top.
    svg.firstElementChild.insertAdjacentHTML(
      "afterend", `<g class="live">${neurons.map(neuron => boundaryMarkup(svg, neuron, named)).join("")}</g>`);
  }
}

document.addEventListener("input", () => drawBoundaries(document));
