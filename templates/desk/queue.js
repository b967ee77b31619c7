// What needs a person: work with no owner, and students who are held or flagged.

const labelled = (words, input) => make("label", {}, `${words} `, input);
const choose = (name, pairs) => make("select", { name }, ...pairs.map(([value, text]) => new Option(text, value)));
const everyone = () => Object.entries(known.students ?? {}).map(([id, name]) => [id, `${id} ${name}`]);
const lastRow = (id, problem) => host.events.findLast(event => event.did === "settled" && event.row.id === id && event.row.problem === problem)?.row;
const saveThen = (event, after) => busy(() => ask("events", JSON.stringify([event]))).then(worked => worked && after());

function cases() {
  const seen = new Set(host.events.filter(event => event.did === "settled").map(event => event.row.id));
  return [
    ...Object.entries(known.uploads ?? {}).map(([entry, advice]) => [entry, () => showUpload(entry, advice)]),
    ...(known.pages ?? []).map(page => [page.origin, () => showScan(page)]),
    ...(known.queue ?? []).filter(one => one.held || !seen.has(one.student)).map(one => [`${one.student} ${known.students[one.student]}`, () => showStudent(one)]),
  ];
}

function formOf(button, onsubmit, ...parts) {
  const form = make("form", {}, ...parts, make("p", {}, make("button", { className: "main" }, button)));
  form.onsubmit = event => { event.preventDefault(); onsubmit(Object.fromEntries(new FormData(form))); };
  return form;
}

// With no roster, a student is whoever the instructor says.
const owner = () => labelled("It belongs to", known.roster ? choose("student", [["", "nobody: set it aside"], ...everyone()]) : make("input", { name: "student", placeholder: "An id, or blank for nobody" }));

function showUpload(entry, advice) {
  byId("evidence").replaceChildren(make("p", {}, advice));
  byId("remedy").replaceChildren(make("h2", {}, "Whose work is this?"),
    formOf("Save", ({ student }) => busy(() => ask(`assign${query({ entry, student })}`, "")).then(worked => worked && startQueue()), owner()));
}

function showScan({ name, sheet, problem }) {
  const numbers = Object.keys(known.offered).filter(one => /^\d+$/.test(one)), which = choose("problem", numbers.map(one => [one, one]));
  which.value = problem || numbers[0];
  byId("evidence").replaceChildren(make("img", { className: "scan", alt: "The page", src: `file/scans/${name}` }));
  byId("remedy").replaceChildren(make("h2", {}, "Whose page is this?"), make("p", {}, sheet ? `It is from sheet ${sheet}.` : "It has no code that could be read."),
    formOf("Save", form => saveThen(stamped("placed", { page: name, student: form.student.trim(), problem: Number(form.problem) }), startQueue), owner(), labelled("Problem", which)));
}

function copyingForm({ fields }, student, after) {
  const had = Object.assign({}, ...host.events.filter(event => event.did === "copied" && event.student === student).map(event => event.answers));
  const boxes = Object.entries(fields).map(([name, about]) => labelled(name, make("input", { name, value: had[name] ?? "", placeholder: about, size: 34, autocomplete: "off" })));
  const form = formOf("Mark these answers", answers => saveThen(stamped("copied", { student, answers }), after), ...boxes);
  return boxes.length ? make("details", {}, make("summary", {}, "Type their answers in, to have them marked"), form) : "";
}

async function showStudent({ student, reasons = [], beside = [] }) {
  byId("remedy").replaceChildren();
  const turn = ++showing, papers = await Promise.all([student, ...beside].map(one => host.paper({ name: "" }, one)));
  if (turn !== showing) return;
  const sides = papers.map((paper, i) => make("div", {}, make("h3", {}, [student, ...beside][i]), make("div", { innerHTML: paper.work })));
  byId("evidence").replaceChildren(make("div", { className: "sides" }, ...sides));
  const offered = Object.entries(known.offered).sort(([one], [other]) => one.localeCompare(other, undefined, { numeric: true }));
  const save = row => saveThen(stamped("settled", { row: { ...row, id: student, out_of: String(known.offered[row.problem]) } }), startQueue);
  const form = formOf("Save", save,
    labelled("For", choose("problem", offered.map(([name, points]) => [name, `${name ? `problem ${name}` : "the whole homework"} (${tidy(points)} points)`]))),
    labelled("Score", make("input", { name: "score", size: 6 })),
    labelled("Excused", choose("excused", [["", "no"], ["yes", "yes"]])),
    labelled("Extension until", make("input", { name: "deadline", placeholder: "2027-01-20 23:59" })),
    labelled("Mark it against", choose("sheet", [["", "the sheet that it names"], ...Object.entries(known.sheets).sort(([, one], [, other]) => (other === student) - (one === student)).map(([code, holder]) => [code, `${code}, drawn for ${holder}`])])),
    labelled("Comment for the student", make("input", { name: "comment", size: 30 })));
  form.problem.onchange = () => ["score", "excused", "deadline", "sheet", "comment"].forEach(name => (form[name].value = lastRow(student, form.problem.value)?.[name] ?? ""));
  form.problem.onchange();
  const stands = () => save({ problem: "", comment: "I have looked at your work.", ...lastRow(student, "") });
  byId("remedy").replaceChildren(make("h2", {}, `${student} ${known.students[student]}`), ...reasons.map(reason => make("p", {}, reason)),
    reasons.length ? make("p", {}, make("button", { type: "button", onclick: stands }, "I have looked, and the marks stand")) : "", form,
    copyingForm(papers[0], student, startQueue), make("details", {}, make("summary", {}, "Their sheet and its key"), make("div", { innerHTML: papers[0].key })));
}

function startQueue() {
  const all = cases();
  byId("cases").replaceChildren(...all.map(([title], i) => new Option(title, i)));
  byId("anyone").replaceChildren(new Option(""), ...everyone().map(([id, text]) => new Option(text, id)));
  byId("cases").onchange = ({ target }) => all[target.value][1]();
  byId("anyone").onchange = ({ target: { value } }) => value && showStudent(known.queue.find(one => one.student === value) ?? { student: value });
  if (all.length) return all[0][1]();
  byId("evidence").replaceChildren(make("p", {}, "Nobody is waiting for you."));
  byId("remedy").replaceChildren();
}
