import { update } from "./update.js";

const REFRESH_MS = 2000;
const PATIENCE_MS = 30000;

// fetch refuses an address with a login in it, which a bookmark may have.
const address = (path) => new URL(path, location.origin + location.pathname);
const ask = (path, options) => fetch(address(path), { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });

let asked = 0;
let shown = 0;

async function refresh() {
  const turn = ++asked;
  // A hung server must not leave an old verdict looking current until the request times out.
  const late = setTimeout(() => showOffline(true), 5 * REFRESH_MS);
  try {
    const reply = await ask(location.search);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    // An answer from before a rollback may arrive after one from after it.
    if (reply.ok && turn > shown) {
      shown = turn;
      show(page);
    }
    showOffline(!reply.ok);
  } catch (unanswered) {
    showOffline(true);
  } finally {
    clearTimeout(late);
  }
}

function showOffline(offline) {
  document.getElementById("offline").hidden = !offline;
}

function show(page) {
  document.title = page.title;
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const region = document.getElementById(fresh.id);
    if (region) {
      update(region, fresh);
    }
  }
}

function open(dialog) {
  const form = dialog.querySelector("form");
  form.reset();
  showAnswer(form, "", false);
  dialog.showModal();
}

function showAnswer(form, text, done) {
  form.querySelector(".answer").textContent = text.replaceAll("`", "");
  form.elements.confirm.hidden = done;
  form.elements.cancel.textContent = done ? "Close" : "Cancel";
}

async function submit(form) {
  const { route, action } = form.dataset;
  const button = form.elements.confirm;
  button.disabled = true;
  try {
    const reply = await ask(`api/routes/${encodeURIComponent(route)}/${action}`, {
      method: "POST",
      body: JSON.stringify({ reason: form.elements.reason.value }),
    });
    const result = await reply.json();
    if (!reply.ok) {
      showAnswer(form, result.error, false);
    } else if (result.warning) {
      showAnswer(form, `Done. ${result.warning}`, true);
    } else {
      form.closest("dialog").close();
    }
  } catch (unanswered) {
    showAnswer(form, `Turnout did not answer. Run: turnout ${action} ${route}`, false);
  }
  button.disabled = false;
  await refresh();
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.opens) {
    open(document.getElementById(target.dataset.opens));
  } else if (target.name === "cancel") {
    target.closest("dialog").close();
  }
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!event.target.elements.confirm.hidden) {
    submit(event.target);
  }
});

async function refreshIfSeen() {
  if (!document.hidden) {
    await refresh();
  }
}

async function follow() {
  await refreshIfSeen();
  setTimeout(follow, REFRESH_MS);
}

// A tab that comes back to the front may show a verdict from hours ago.
document.addEventListener("visibilitychange", refreshIfSeen);
setTimeout(follow, REFRESH_MS);
