function tell(id, message) {
  element(id).textContent = message.charAt(0).toUpperCase() + message.slice(1);
  element(id).hidden = !message;
}

/**
 * The service's answer; with a `body`, to a POST. A Blob is sent as it is, and anything else as
 * JSON. Throws a message that a person can act on.
 */
async function ask(path, body) {
  const token = element("token").value.replace(/[^!-~]/g, "");
  const request = { headers: token ? { Authorization: `Bearer ${token}` } : {} };
  if (body) Object.assign(request, { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) });
  if (body && new Blob([request.body]).size > document.querySelector("[data-limit]").dataset.limit) {
    throw new Error("This is too large for the page. Use less text, or the command line.");
  }
  const response = await fetch(path, request).catch(() => {
    throw new Error("The service does not answer. Check that `eventlens serve` is running.");
  });
  if (response.status === 401) {
    if (element("token-field").hidden) {
      element("token-field").hidden = false;
      element("token").focus();
    }
    throw new Error(token ? "This is the wrong token. Check it, and try again." : "This service needs its token. Enter it, and try again.");
  }
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

const askFor = async (path, body) => (await ask(path, body)).json();

async function save(response, name) {
  const link = make("a", { href: URL.createObjectURL(await response.blob()), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// Offsets count code points, as the service's do, and not JavaScript's UTF-16 units.
const points = (text) => [...text];

/** Calls `take` with a drop's data, wherever on the page files are dropped. */
function onDrop(take) {
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", name === "dragover");
      if (name === "drop") take(event.dataTransfer);
    });
  }
}
