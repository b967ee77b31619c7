// The plane of a playground: points to add, drag and remove, over a picture that the server draws.
// The page's own script defines edited(), which is called whenever the scene changes.

const form = byId("playground");
const controls = form.elements;
const stage = form.querySelector(".stage");
const [picture, handles] = stage.children;
const scene = { points: [], reach: 5 }; // a point is [p1, p2, whether the neuron should fire]
const movers = new Map(); // for each handle: where it is, and how to move it
let chosen = null; // the point that the buttons act on

const grid = () => (scene.reach > 5 ? 1 : 0.5);
const snap = (x, step, limit) => Number(Math.max(-limit, Math.min(limit, Math.round(x / step) * step)).toFixed(2));
const onGrid = at => at.map(x => snap(x, grid(), scene.reach));
const distance = (u, v) => Math.hypot(u[0] - v[0], u[1] - v[1]);

function load({ points, reach, w, b, bias }) {
  Object.assign(scene, { points, reach });
  [controls.w1.value, controls.w2.value, controls.b.value, controls.bias.checked] = [...w, b, bias];
  chosen = null;
}

function neuron() {
  const bias = controls.bias.checked;
  return { w: [controls.w1.valueAsNumber, controls.w2.valueAsNumber], b: bias ? controls.b.valueAsNumber : 0, bias };
}

// Where the origin is on the stage and how long a unit is, as shares of the stage's width.
function measure() {
  const svg = picture.firstElementChild;
  const [left, right] = svg.dataset.frame.split(" ").map(Number);
  const [near, far] = svg.dataset.area.split(" ").map(Number);
  const { width, height } = svg.viewBox.baseVal;
  return { origin: (near + far) / 2 / width, unit: (far - near) / (right - left) / width, aspect: width / height };
}

function place(element, [x, y]) {
  const { origin, unit, aspect } = measure();
  element.style.left = `${100 * (origin + x * unit)}%`;
  element.style.top = `${100 * (origin - y * unit) * aspect}%`;
}

function pointerAt(event) {
  const { origin, unit } = measure();
  const { left, top, width } = stage.getBoundingClientRect();
  return [((event.clientX - left) / width - origin) / unit, (origin - (event.clientY - top) / width) / unit];
}

const pointHandles = () => [...handles.querySelectorAll(".point")];

function addPointHandle(q) {
  const handle = Object.assign(document.createElement("button"), { type: "button", className: "handle point" });
  handle.setAttribute("aria-describedby", "keys");
  movers.set(handle, { step: grid, at: () => scene.points[q], move: to => scene.points[q].splice(0, 2, ...onGrid(to)) });
  handle.addEventListener("focus", () => choose(q));
  handle.addEventListener("click", event => event.detail || flip()); // by keyboard only
  handle.addEventListener("keydown", event => ["Delete", "Backspace"].includes(event.key) && remove());
  handles.append(handle);
}

function placeHandles() {
  for (const handle of pointHandles().slice(scene.points.length)) {
    movers.delete(handle);
    handle.remove();
  }
  for (let q = pointHandles().length; q < scene.points.length; q++) addPointHandle(q);
  pointHandles().forEach((handle, q) => {
    const [x, y, fires] = scene.points[q];
    handle.ariaLabel = `Point ${q + 1} at ${x}, ${y}, ${fires ? "filled" : "hollow"}`;
    handle.classList.toggle("chosen", q === chosen);
  });
  byId("flip").disabled = byId("remove").disabled = chosen === null;
  controls.b.disabled = !controls.bias.checked;
  if (picture.firstElementChild) movers.forEach((mover, handle) => (mover.draw ?? place)(handle, mover.at()));
}

// Takes the points from their text, or says why not.
function readListed() {
  const numbers = (controls.listed.value.replaceAll("−", "-").match(/-?\d*\.?\d+/g) ?? []).map(Number);
  const points = Array.from({ length: numbers.length / 3 }, (_, q) => numbers.slice(3 * q, 3 * q + 3));
  const reach = Math.ceil(Math.max(5, ...points.flat().map(Math.abs)) / 5) * 5;
  const trouble = numbers.length % 3 || points.some(([, , t]) => ![1, 0, -1].includes(t)) ? "Each point needs two coordinates and a class, as in 3, -1.5, 1."
    : points.length > stage.dataset.most || reach > 100 ? `There is room for ${stage.dataset.most} points, from −100 to 100.` : "";
  byId("trouble").textContent = trouble;
  if (trouble) return;
  Object.assign(scene, { points: points.map(([x, y, t]) => [x, y, Number(t === 1)]), reach });
  chosen = null;
  changed();
}

const SETTINGS = ["preset", "rule", "rate", "textbook"].filter(name => controls[name]);

// Goes on from where this tab left off, if it has been here before.
function resume() {
  const earlier = kept();
  if (!earlier) return false;
  load(earlier);
  for (const name of SETTINGS) controls[name].value = earlier[name];
  return true;
}

function changed() {
  placeHandles();
  if (document.activeElement !== controls.listed) controls.listed.value = scene.points.map(point => point.join(", ")).join("\n");
  keep({ ...scene, ...neuron(), ...Object.fromEntries(SETTINGS.map(name => [name, controls[name].value])) });
  edited();
}

function choose(q) {
  chosen = q;
  placeHandles();
}

function add(at) {
  if (scene.points.length >= stage.dataset.most) {
    byId("trouble").textContent = `There is room for ${stage.dataset.most} points. Remove one first.`;
    return;
  }
  scene.points.push([...onGrid(at), Number(controls.class.value)]);
  changed();
  pointHandles().at(-1).focus({ preventScroll: true });
}

function flip() {
  scene.points[chosen][2] ^= 1;
  changed();
}

function remove() {
  scene.points.splice(chosen, 1);
  const next = Math.min(chosen, scene.points.length - 1);
  chosen = next < 0 ? null : next;
  changed();
  (pointHandles()[next] ?? byId("add")).focus({ preventScroll: true });
}

function freeSpot() {
  const spots = [1, -1, 2, -2, 3].flatMap((x, _, all) => all.map(y => [x, y]));
  return spots.find(at => scene.points.every(point => distance(point, at) > 0.4)) ?? [0, 0];
}

handles.addEventListener("pointerdown", event => {
  if (event.button) return;
  const start = pointerAt(event);
  // Handles are a finger wide and may overlap, so the nearest is taken, not the topmost.
  const nearness = handle => distance(movers.get(handle).at(), start);
  const onRail = !movers.has(event.target.closest(".handle"));
  const handle = onRail ? byId("line") : [...movers.keys()].filter(one => !one.hidden).sort((u, v) => nearness(u) - nearness(v))[0];
  const { at, move } = movers.get(handle);
  const offset = onRail ? [0, 0] : start.map((x, j) => at()[j] - x);
  event.preventDefault();
  handle.focus({ preventScroll: true, focusVisible: false });
  handles.setPointerCapture(event.pointerId);
  handles.onpointermove = next => {
    if (next.pointerId !== event.pointerId) return;
    const before = JSON.stringify([scene, neuron()]);
    move(pointerAt(next).map((x, j) => x + offset[j]));
    if (JSON.stringify([scene, neuron()]) !== before) changed();
  };
});
handles.addEventListener("lostpointercapture", event => event.target === handles && (handles.onpointermove = null));

handles.addEventListener("keydown", event => {
  const direction = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
  const mover = movers.get(event.target);
  if (!direction || !mover) return;
  event.preventDefault();
  mover.move(direction.map((d, j) => mover.at()[j] + d * mover.step()));
  changed();
});

picture.addEventListener("click", event => {
  const at = pointerAt(event);
  if (at.every(x => Math.abs(x) <= scene.reach * 1.2)) add(at);
});
byId("add").addEventListener("click", () => add(freeSpot()));
byId("flip").addEventListener("click", flip);
byId("remove").addEventListener("click", remove);
form.addEventListener("submit", event => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  if (target.name === "listed") readListed();
  else if (!["class", "speed"].includes(target.name)) changed();
});

// One question is out at a time, and it is always about the latest scene.
function redrawing(extras, shown) {
  let waiting = false, stale = false;
  return async () => {
    stale = true;
    if (waiting) return;
    waiting = form.ariaBusy = true;
    while (stale) {
      stale = false;
      const reply = await ask(location.pathname, { ...scene, ...neuron(), textbook: controls.textbook.value, ...extras() });
      if (reply) {
        picture.innerHTML = reply.plot;
        byId("working").innerHTML = reply.html;
        // A screen reader says the status again whenever it is set.
        if (byId("status").said !== reply.status) byId("status").innerHTML = byId("status").said = reply.status;
        placeHandles();
      }
      shown(reply, stale);
    }
    waiting = form.ariaBusy = false;
  };
}
