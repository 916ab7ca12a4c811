// The report box: keeps its text while hidden, and hands it to the extension.
const vscode = acquireVsCodeApi();
const form = document.querySelector("form");
const box = document.querySelector("textarea");

box.value ||= vscode.getState() ?? "";
box.addEventListener("input", () => vscode.setState(box.value));
box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  vscode.postMessage(box.value);
});
// Until now, a click would have sent the form itself, and lost the report.
document.querySelector("button").disabled = false;
window.addEventListener("focus", () => box.focus());
if (document.hasFocus()) box.focus();
