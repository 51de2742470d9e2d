function drawStatus() {
  const { name, documents, waiting, vague, is_busy: isBusy, is_paused: isPaused, problem } = project.status;
  element("name").textContent = name;
  document.title = `${name} · eventlens`;
  const isReading = waiting > 0 && (isBusy || isPaused);
  const doing = uploads.isSending ? `Sending files, ${uploads.waiting.length + 1} to go`
    : isPaused ? "Stopped" : isReading ? `Reading, ${waiting.toLocaleString("en")} to go` : isBusy ? "Updating" : "";
  element("progress").textContent = [counted(documents, "document"), doing].filter(Boolean).join(" · ");
  Object.assign(element("meter"), { hidden: !isReading, max: documents, value: documents - waiting });
  Object.assign(element("pause"), { hidden: !(isReading || isPaused || uploads.isSending), textContent: isPaused ? "Resume" : "Stop" });
  Object.assign(element("undo"), { disabled: !project.lastStep, title: project.lastStep ? `Undo: ${project.lastStep[1]}` : "" });
  element("empty").hidden = documents > 0;
  element("filled").hidden = !documents;
  element("vague").textContent = vague ? `${counted(vague, "mention")} said too little to make a row.` : "";
  if (problem) tell("problem", `The work has stopped: ${problem}`);
}

function drawView() {
  const view = explorer.address.get("view");
  for (const part of document.querySelectorAll("[data-view]")) part.hidden = part.dataset.view !== view;
  for (const tab of element("tabs").children) tab.ariaCurrent = tab.value === view ? "page" : null;
}

project.addEventListener("change", drawStatus);
project.addEventListener("view", drawView);
for (const tab of element("tabs").children) {
  tab.addEventListener("click", () => {
    explorer.address.set({ view: tab.value });
    if (!tab.value) explorer.focus();
  });
}
element("undo").addEventListener("click", () => attempt(() => project.lastStep && project.take({ step: "undo", number: project.lastStep[0] })));
element("pause").addEventListener("click", () => attempt(async () => {
  if (uploads.waiting.length) say(`${counted(uploads.waiting.splice(0).length, "file")} not sent.`);
  await ask("project/pause", { paused: !project.status.is_paused });
  await project.refresh();
}));

/** A key presses the button that has it, in the view that is showing. */
addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || event.repeat || target.closest("input, textarea, select, dialog")) return;
  const inTable = !explorer.address.get("view");
  const button = [...document.querySelectorAll("[data-key]")].find((own) =>
    own.dataset.key === key && (own.dataset.action ? inTable : own.checkVisibility()));
  if (button) button.click();
  else if (inTable && key === "/") element("filters").elements.search.focus();
  else if (inTable && key === "d") attempt(() => openSource(null));
  else return;
  event.preventDefault();
});

drawView();
project.watch();
