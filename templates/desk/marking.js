// The marking screen. The desk and a packet each give it `host`: who is marking, the stacks and
// events, a way to fetch a paper, and a way to keep new events.

const byId = id => document.getElementById(id);
const make = (tag, settings = {}, ...children) => {
  const element = Object.assign(document.createElement(tag), settings);
  element.append(...children);
  return element;
};
const tidy = x => String(Math.round(x * 100) / 100);
const newId = () => [...crypto.getRandomValues(new Uint32Array(3))].map(x => x.toString(36)).join("");
const stamped = (did, details) => ({ did, id: newId(), who: host.who, when: new Date().toISOString(), ...details });
let place = 0, undoable = [], showing = 0;

const stack = () => host.stacks.find(one => one.name === byId("question").value);

// Papers with the same answer are marked as one.
function groups() {
  const section = byId("section").value, found = new Map();
  for (const paper of stack()?.papers ?? []) {
    if (!section || paper.section === section) found.set(paper.alike, [...(found.get(paper.alike) ?? []), paper]);
  }
  return [...found.values()];
}

// These three read the events just as course/marks.py does.
function itemsOf({ name, items }) {
  const worded = host.events.filter(event => event.did === "worded" && event.question === name);
  const found = new Map(Object.entries(items));
  for (const { item } of worded) found.set(item, null);
  for (const event of [...worded.filter(one => one.who), ...worded.filter(one => !one.who)]) found.set(event.item, [event.points, event.text]);
  return found;
}

function marksOf({ name }) {
  const last = new Map(), found = new Map();
  for (const event of host.events) if (event.did === "ticked" && event.question === name) last.set(JSON.stringify([event.student, event.who]), event);
  for (const mark of last.values()) if (mark.items) found.set(mark.student, [...(found.get(mark.student) ?? []), mark]);
  return new Map([...found].map(([student, marks]) => [student, marks.some(mark => !mark.who) ? marks.filter(mark => !mark.who) : marks]));
}

const pointsOf = (mark, { out_of }, items) => Math.max(Math.min(mark.items.reduce((sum, item) => sum + (items.get(item)?.[0] ?? 0), 0), out_of) + (mark.bonus ?? 0), 0);

// Tells whether a paper has one mark that stands.
function settledIn(one) {
  const marks = marksOf(one), items = itemsOf(one);
  return ({ student }) => new Set((marks.get(student) ?? []).map(mark => tidy(pointsOf(mark, one, items)))).size === 1;
}

const markHere = () => marksOf(stack()).get(groups()[place][0].student)?.[0] ?? { items: [], bonus: 0, comment: "" };

function showMark() {
  const one = stack(), all = groups(), group = all[place], items = itemsOf(one), isSettled = settledIn(one), mark = markHere();
  const marks = marksOf(one).get(group[0].student) ?? [], papers = all.flat(), marked = papers.filter(isSettled).length;
  const who = byId("names").checked ? group.map(paper => paper.name || paper.student).join(", ") : "";
  byId("place").textContent = `${place + 1} of ${all.length}${group.length > 1 ? ` (${group.length} identical)` : ""} ${who}`;
  Object.assign(byId("done"), { max: papers.length, value: marked });
  byId("tally").textContent = marked === papers.length ? "All are marked." : `${marked} of ${papers.length} marked`;
  byId("points").textContent = `${isSettled(group[0]) ? tidy(pointsOf(mark, one, items)) : "–"} out of ${tidy(one.out_of)}`;
  byId("by").textContent = marks.length === 1 && mark.who !== host.who ? `marked by ${mark.who}` : "";
  byId("clash").textContent = marks.length > 1 && !isSettled(group[0])
    ? `${marks.map(each => `${each.who} gave ${tidy(pointsOf(each, one, items))}`).join(", and ")}. Your own mark settles it.` : "";
  byId("items").replaceChildren(...[...items].map(([item, [points, text]], i) => make("li", {},
    make("button", { type: "button", ariaPressed: mark.items.includes(item), onclick: () => tick(item) }, i < 9 ? make("kbd", {}, i + 1) : "", ` ${points < 0 ? "" : "+"}${tidy(points)}  ${text}`))));
  byId("comment").value = mark.comment ?? "";
  byId("bonus").value = mark.bonus || "";
  const own = [...items].filter(([item]) => !host.who || !(item in one.items));
  byId("item").which.replaceChildren(new Option("A new item", ""), ...own.map(([item, [, text]]) => new Option(text.slice(0, 30), item)));
}

async function showPaper(index) {
  const all = groups(), one = stack(), turn = ++showing;
  byId("marking").querySelector(".panes").hidden = !all.length;
  if (!all.length) return void (byId("tally").textContent = "There is nothing to mark.");
  place = (index + all.length) % all.length;
  showMark();
  byId("work").replaceChildren(); // never one student's work beside another's mark
  const [{ student }] = all[place], paper = await host.paper(one, student);
  if (turn !== showing) return;
  for (const part of ["work", "key"]) byId(part).innerHTML = paper[part];
  byId("work").scrollTop = 0;
  host.shown?.(paper, student);
  host.paper(one, all[nextUnmarked()][0].student);
}

function nextUnmarked() {
  const all = groups(), isSettled = settledIn(stack());
  const later = all.map((_, i) => (place + 1 + i) % all.length);
  return later.find(i => !all[i].every(isSettled)) ?? later[0];
}

function keep(events) {
  host.events.push(...events);
  host.keep(events);
  showMark();
}

function give(change) {
  const { items, bonus = 0, comment = "" } = { ...markHere(), ...change }, question = stack().name, marks = marksOf(stack());
  const students = groups()[place].map(paper => paper.student);
  const before = student => marks.get(student)?.find(mark => mark.who === host.who) ?? { items: null };
  undoable.push([place, students.map(student => ({ ...before(student), question, student }))]);
  keep(students.map(student => stamped("ticked", { question, student, items, bonus, comment })));
}

function tick(item) {
  const { items } = markHere();
  give({ items: items.includes(item) ? items.filter(one => one !== item) : [...items, item] });
}

function undo() {
  if (!undoable.length) return;
  const [where, marks] = undoable.pop();
  keep(marks.map(({ question, student, items, bonus, comment }) => stamped("ticked", { question, student, items, bonus, comment })));
  showPaper(where);
}

function openStack() {
  undoable = [];
  place = -1;
  showPaper(groups().length ? nextUnmarked() : 0);
}

function startMarking() {
  const chosen = byId("question").value, sections = new Set(host.stacks.flatMap(one => one.papers.map(paper => paper.section)).filter(Boolean));
  byId("question").replaceChildren(...host.stacks.map(({ name, title }) => new Option(`${name}: ${title}`, name, false, name === chosen)));
  byId("section").replaceChildren(new Option("All", ""), ...[...sections].sort().map(name => new Option(name)));
  byId("section").parentNode.hidden = !sections.size;
  openStack();
}

for (const id of ["question", "section"]) byId(id).onchange = () => { byId(id).blur(); openStack(); };
byId("names").onchange = () => { byId("names").blur(); showMark(); };
byId("back").onclick = () => showPaper(place - 1);
byId("forward").onclick = () => showPaper(place + 1);
byId("next").onclick = () => showPaper(nextUnmarked());
byId("nothing").onclick = () => give({ items: [], bonus: 0 });
byId("undo").onclick = undo;
byId("comment").onchange = ({ target }) => give({ comment: target.value });
byId("bonus").onchange = ({ target }) => give({ bonus: Number(target.value) });
byId("item").which.onchange = ({ target: { form, value } }) => ([form.points.value, form.text.value] = itemsOf(stack()).get(value) ?? ["", ""]);
byId("item").onsubmit = event => {
  const form = event.target;
  event.preventDefault();
  keep([stamped("worded", { question: stack().name, item: form.which.value || `item-${newId()}`, points: Number(form.points.value), text: form.text.value })]);
  form.reset();
  byId("wording").open = false;
  document.activeElement.blur();
};
// A button that was clicked must not take the next Enter for itself.
byId("marking").addEventListener("click", ({ target, detail }) => detail && target.closest("button[type=button]")?.blur());
document.addEventListener("keydown", event => {
  const { key, target } = event;
  if (byId("marking").hidden || !groups().length || event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("input, textarea, select")) {
    if (key === "Escape" || (key === "Enter" && !target.form && !event.shiftKey)) { event.preventDefault(); target.blur(); }
    return;
  }
  if (key === "Enter" && target.matches("button, summary, a")) return;
  const item = [...itemsOf(stack()).keys()][Number(key) - 1];
  const action = item !== undefined ? () => tick(item) : {
    0: byId("nothing").onclick, u: undo, Enter: byId("next").onclick, ArrowLeft: byId("back").onclick, ArrowRight: byId("forward").onclick,
    c: () => byId("comment").focus(), b: () => byId("bonus").focus(), a: () => { byId("wording").open = true; byId("item").points.focus(); },
  }[key];
  if (action) { event.preventDefault(); action(); }
});
