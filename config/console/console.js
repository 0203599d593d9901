// The operator's controls. Text from the node is only ever put into text nodes.
"use strict";

const SILENT_MS = 2000;
const RETRY_MS = 500;
const KEY_REPEAT_MS = 200;
const SURE = "really?";
const SURE_MS = 5000;
// Each key's words are the move to make, as the operator sees it.
const NUDGES = {
  ArrowLeft: "left",
  ArrowRight: "right",
  ArrowUp: "away",
  ArrowDown: "closer",
  PageUp: "up",
  PageDown: "down",
};
// The view comes from this server's other name. A browser gives another site its own process,
// so slow drawing cannot hold up a key.
const VIEW_HOST = location.hostname === "localhost" ? "127.0.0.1" : "localhost";
const VIEW_ORIGIN = `http://${VIEW_HOST}:${location.port}`;

const byId = (id) => document.getElementById(id);
const shown = new Map();
const cameras = new Map();
let socket = null;
let state = null; // null while disconnected
let stopIsOwed = false;
let nudgedAt = -Infinity;

// The link

async function stayConnected() {
  for (;;) {
    // Browsers delay a websocket more after each one that fails, so ask over HTTP first.
    const asked = fetch("/", { signal: AbortSignal.timeout(SILENT_MS) });
    if (await asked.then((answer) => answer.ok, () => false)) await listen();
    showDisconnected();
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

// Resolves when the link closes or goes silent.
function listen() {
  return new Promise((resolve) => {
    const link = (socket = new WebSocket(`ws://${location.host}/link`));
    const end = () => {
      clearTimeout(silence);
      link.onopen = link.onmessage = link.onclose = null;
      link.close();
      resolve();
    };
    let silence = setTimeout(end, SILENT_MS);
    link.onclose = end;
    link.onopen = () => stopIsOwed && stop();
    link.onmessage = (event) => {
      const { kind, name, content } = JSON.parse(event.data);
      if (kind === "stop taken") stopIsOwed = false;
      if (kind === "camera") showCamera(name, content);
      if (kind === "state") {
        clearTimeout(silence);
        silence = setTimeout(end, SILENT_MS);
        showState(content);
      }
    };
  });
}

function transmit(verb, text) {
  const order = { verb, text: text.replace(/\p{Surrogate}/gu, "?"), seen_at_s: state?.at_s ?? 0 };
  socket.send(JSON.stringify(order));
}

// Returns whether it was sent.
function send(verb, text = "") {
  if (state) transmit(verb, text);
  else byId("unsent").textContent = `“${verb === "say" ? text : verb}” was not sent.`;
  return Boolean(state);
}

// A stop is owed until the node says that it has taken it, since a link can be dead and look open.
function stop() {
  stopIsOwed = true;
  if (socket?.readyState === WebSocket.OPEN) transmit("stop", "");
  if (!state) showDisconnected();
  // Or Space would press the button that was used last, which may be resume.
  if (document.activeElement.matches("button")) document.body.focus();
}

// What is shown

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// Fills an element with what `make` gives, if `content` has changed.
function fill(id, content, make) {
  const key = JSON.stringify(content);
  if (shown.get(id) !== key) byId(id).replaceChildren(...make(content));
  shown.set(id, key);
}

function showHeadline([text, tone], cause) {
  fill("headline", text, () => [text]);
  fill("cause", cause, () => (cause ? [cause] : []));
  byId("banner").className = tone;
  document.title = `${text} · ragu`;
}

function showDisconnected() {
  state = null;
  document.body.classList.add("disconnected");
  const cause = stopIsOwed
    ? "Your STOP was not delivered. It will be sent when the link is back."
    : "Trying again.";
  showHeadline(
    ["Disconnected: STOP will not work", "bad"],
    `${cause} If the arm is moving, use its emergency stop.`,
  );
  fill("health", [], () => []);
  byId("view").replaceChildren();
}

function showState(news) {
  if (!state) showConnected();
  state = news;
  showHeadline(state.headline, state.cause);
  fill("outcome", state.outcome, ([text, tone]) => (text ? [element("span", tone, text)] : []));
  fill("answers", state.answers, (answers) => answers.map((answer) => listItem(answer, " → ")));
  fill("health", state.health, (nodes) => nodes.map((node) => listItem(node, ": ")));
  fill("verbs", state.verbs, (verbs) => verbs.map((verb) => element("button", "", verb)));
  fill("arms", state.arms, (arms) => (arms.length > 1 ? ["Keys move ", ...arms.map(armChoice)] : []));
  fill("legend", state.legend, (legend) => Object.entries(legend).map(legendEntry));
  // The box follows the node's task when that changes, unless the operator is writing in it.
  const task = byId("task");
  if (!task.matches(".edited") && shown.get("task") !== state.task) {
    task.value = state.task;
    shown.set("task", state.task);
  }
  keepFocus();
}

function showConnected() {
  document.body.classList.remove("disconnected");
  byId("unsent").textContent = "";
  cameras.clear();
  byId("cameras").replaceChildren();
  const view = Object.assign(element("iframe", ""), { title: "3D view", tabIndex: -1 });
  view.src = `${VIEW_ORIGIN}/view`;
  byId("view").replaceChildren(view);
}

function showCamera(name, picture) {
  if (!cameras.has(name)) {
    cameras.set(name, Object.assign(new Image(), { alt: name }));
    byId("cameras").append(element("figure", "", cameras.get(name), element("figcaption", "", name)));
  }
  cameras.get(name).src = picture;
}

function listItem([label, [text, tone]], between) {
  const lead = label ? [element("span", "quiet", label), between] : [];
  return element("li", "", ...lead, element("span", tone, text));
}

function armChoice(arm, index) {
  const choice = element("input", "");
  Object.assign(choice, { type: "radio", name: "arm", value: `${arm} arm`, checked: index === 0 });
  return element("label", "", choice, ` ${choice.value} `);
}

function legendEntry([name, rgb]) {
  const swatch = element("span", "", "■ ");
  swatch.style.color = `rgb(${rgb})`;
  return element("span", "", swatch, name);
}

// What the operator does

// The view needs only the mouse. Keys come back here after a click on it.
function keepFocus() {
  if (document.activeElement.matches("iframe")) document.body.focus();
  byId("unfocused").hidden = document.hasFocus();
}

function onKey(event) {
  if (event.key === "Escape") {
    event.preventDefault();
    if (!event.repeat) stop();
    return;
  }
  const modified = event.altKey || event.ctrlKey || event.metaKey;
  if (!(event.key in NUDGES) || modified || event.target.matches("form input")) return;
  event.preventDefault();
  // A key that is held down must not race to the cap.
  if (event.timeStamp - nudgedAt < KEY_REPEAT_MS) return;
  nudgedAt = event.timeStamp;
  const arm = document.querySelector("#arms :checked")?.value ?? "";
  send("say", `${arm} move ${NUDGES[event.key]} 5 mm`.trim());
}

function onButton(id, act) {
  byId(id).addEventListener("click", (event) => {
    if (!event.target.matches("button")) return;
    document.body.focus();
    act(event.target.textContent);
  });
}

function onSubmit(id, act) {
  byId(id).form.addEventListener("submit", (event) => {
    event.preventDefault();
    act(byId(id));
  });
}

function sendTask(verb) {
  const task = byId("task");
  if (!send(verb, task.value)) return;
  task.classList.remove("edited");
  if (!task.value.trim()) shown.delete("task");
}

// It deletes the kept corrections and lies next to keep, so it takes two presses.
function forget() {
  const button = byId("forget");
  const isSure = button.textContent === SURE;
  if (isSure) send("say", "forget");
  button.textContent = isSure ? "forget" : SURE;
  setTimeout(() => (button.textContent = "forget"), SURE_MS);
}

addEventListener("keydown", onKey, true);
addEventListener("blur", () => setTimeout(keepFocus));
addEventListener("focus", keepFocus);
addEventListener("message", (event) => event.origin === VIEW_ORIGIN && event.data === "stop" && stop());
// On the press, since a hurried hand may slide off before it lets go. A key's click has no press.
byId("stop").addEventListener("pointerdown", stop);
byId("stop").addEventListener("click", (event) => event.detail === 0 && stop());
byId("task").addEventListener("input", (event) => event.target.classList.add("edited"));
onButton("verbs", (verb) => (verb === "start" ? sendTask(verb) : send(verb)));
onButton("phrases", (words) => (words === "forget" || words === SURE ? forget() : send("say", words)));
onSubmit("task", () => sendTask("task"));
onSubmit("words", (box) => {
  if (box.value.trim() && send("say", box.value)) box.value = "";
});
stayConnected();
