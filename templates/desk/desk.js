// The desk's talk with its server, and its first screen.

let known = {}, saving = Promise.resolve(), unsent = [];
const fetched = new Map();
const query = values => `?${new URLSearchParams(values)}`;

async function ask(address, body) {
  const sending = body === undefined ? {} : { method: "POST", headers: { "X-Desk": "1" }, body };
  const reply = await fetch(address, sending).catch(() => { throw "The desk has stopped. Run perceptutor open again."; });
  const answer = await reply.json().catch(() => ({}));
  if (!reply.ok) throw answer.error ?? "That did not work. The terminal may say why.";
  return answer;
}

const complain = error => (byId("trouble").textContent = error);

// Marks go in order, and those that fail go again with the next.
host.keep = events => {
  unsent.push(...events);
  saving = saving.then(async () => {
    const batch = [...unsent];
    if (batch.length) await ask("events", JSON.stringify(batch));
    unsent.splice(0, batch.length);
    complain("");
    showCounts();
  }).catch(error => complain(`Your last marks are NOT saved. ${error}`));
};
addEventListener("beforeunload", event => unsent.length && event.preventDefault());

host.paper = ({ name: question }, student) => {
  const address = `paper${query({ question, student })}`;
  if (fetched.size > 30) fetched.delete(fetched.keys().next().value);
  if (!fetched.has(address)) fetched.set(address, ask(address).catch(error => { fetched.delete(address); complain(error); return { work: "", key: "", fields: {} }; }));
  return fetched.get(address);
};
host.shown = (paper, student) => byId("copying").replaceChildren(copyingForm(paper, student, () => showPaper(place + 1)));

// Runs a command, and then shows where things stand.
async function busy(work) {
  byId("busy").hidden = false;
  complain("");
  try {
    await saving;
    const said = (await work())?.said;
    known = await ask("overview");
    if (known.stale) known = await ask("run/grade", "").then(() => ask("overview"));
    if (said) byId("said").textContent = said;
    Object.assign(host, { stacks: known.stacks ?? [], events: [...(known.events ?? []), ...unsent] });
    fetched.clear();
    showWeek();
    return true;
  } catch (error) {
    complain(error);
    return false;
  } finally {
    byId("busy").hidden = true;
  }
}

function showCounts() {
  const waiting = cases().length, unmarked = host.stacks.reduce((sum, one) => {
    const isSettled = settledIn(one), typed = new Set(host.events.filter(event => event.did === "copied" && Object.keys(event.answers).some(name => name.startsWith(`${one.name}.`) && event.answers[name])).map(event => event.student));
    return sum + one.papers.filter(paper => !isSettled(paper) && !typed.has(paper.student)).length;
  }, 0);
  byId("waiting").textContent = waiting ? `(${waiting})` : "";
  byId("unmarked").textContent = unmarked ? `(${unmarked})` : "";
  byId("left").replaceChildren(make("a", { href: "#queue" }, `${waiting} to settle`), " and ", make("a", { href: "#marking" }, `${unmarked} to mark`), ".");
  return waiting + unmarked;
}

function showWeek() {
  const statuses = Object.entries(known.statuses ?? {}), left = showCounts();
  document.title = byId("title").textContent = known.title;
  byId("sheets").textContent = known.sheets ? `${Object.keys(known.sheets).length} have been drawn.` : "";
  byId("statuses").textContent = statuses.map(([status, count]) => `${count} ${status}`).join(", ");
  byId("wanted").textContent = known.exam ? "Drop or choose the scans" : "Drop or choose your platform's download";
  byId("report").hidden = !statuses.length;
  byId("one-page").hidden = Boolean(known.exam);
  const step = !known.sheets ? 0 : !statuses.length ? 1 : left ? 2 : 3;
  byId("week").querySelectorAll("li").forEach((item, i) => item.classList.toggle("now", i === step));
}

async function route() {
  const name = ["queue", "marking"].find(one => location.hash === `#${one}`) ?? "week";
  document.activeElement.blur();
  await busy(() => {});
  for (const one of ["week", "queue", "marking"]) byId(one).hidden = one !== name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  if (name === "marking") startMarking();
  if (name === "queue") startQueue();
}

function take(files) {
  const form = new FormData(), list = [...files];
  list.forEach(file => form.append("files", file));
  if (!list.length) return;
  if (!list.every(file => file.name.endsWith(".json"))) return busy(() => ask("download", form));
  return busy(async () => {
    const said = [];
    for (const file of list) said.push(`${file.name}: ${(await ask("returned", file)).said}`);
    return { said: said.join("\n") };
  });
}

for (const button of document.querySelectorAll("[data-post]")) button.onclick = () => busy(() => ask(button.dataset.post, ""));
for (const id of ["download", "returned"]) byId(id).onchange = ({ target }) => { take(target.files); target.value = ""; };
byId("packets").onclick = () => busy(() => ask(`export/marking${query({ assistants: byId("assistants").value, split: byId("split").value })}`, ""));
byId("export").onclick = () => busy(() => ask(`export/${byId("platform").value}`, ""));
addEventListener("dragover", event => event.preventDefault());
addEventListener("drop", event => { event.preventDefault(); take(event.dataTransfer.files); });
addEventListener("hashchange", route);
