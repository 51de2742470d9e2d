/**
 * Opens a dialog, and gives its form. `submit` gets the form's fields. If it fails, the dialog
 * stays open with what was typed, and says why.
 */
function openDialog(id, submit) {
  const dialog = element(id);
  const [form, problem] = [dialog.querySelector("form"), dialog.querySelector(".problem")];
  if (problem) problem.hidden = true;
  form.elements.cancel.onclick = () => dialog.close();
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || !event.target.matches("select, textarea")) return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    project.inTurn(() => submit?.(form.elements)).then(() => dialog.close(), (error) => {
      Object.assign(problem, { textContent: error.message, hidden: false });
    });
  };
  dialog.onclose = () => explorer.focus();
  dialog.showModal();
  return form;
}
