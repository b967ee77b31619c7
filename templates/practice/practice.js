// What every practice page needs: a way to ask the server, and the student's textbook.

const byId = id => document.getElementById(id);

// The server's reply; or null, once the page says what went wrong.
async function ask(url, values) {
  let reply;
  try {
    const headers = { "Content-Type": "application/json" };
    reply = await (await fetch(url, { method: "POST", headers, body: JSON.stringify(values) })).json();
  } catch {
    reply = { error: `Practice has stopped. To carry on here, run “perceptutor practice --port ${location.port} --no-browser”, then try again.` };
  }
  byId("trouble").textContent = reply.error ?? "";
  return reply.error ? null : reply;
}

// This page's state, for as long as the tab is open, so that Back and Reload lose nothing.
function keep(state) {
  try {
    sessionStorage.setItem(location.pathname + location.search, JSON.stringify(state));
  } catch {
    // This browser keeps nothing.
  }
}

function kept() {
  try {
    return JSON.parse(sessionStorage.getItem(location.pathname + location.search));
  } catch {
    return null;
  }
}

for (const select of document.querySelectorAll("select[name=textbook]")) {
  try {
    if ("remembered" in select.dataset) select.value = localStorage.textbook ?? select.value;
    if (!select.value) select.selectedIndex = 0;
    select.addEventListener("change", () => (localStorage.textbook = select.value));
  } catch {
    // A browser that keeps nothing starts from the first textbook.
  }
}
