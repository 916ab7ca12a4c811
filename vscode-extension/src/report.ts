// The box that a report is pasted into. VS Code's input box would lose its line breaks.
import * as vscode from "vscode";

export class ReportView implements vscode.WebviewViewProvider {
  constructor(
    private readonly extension: vscode.Uri,
    private readonly submit: (report: string) => void,
  ) {}

  resolveWebviewView({ webview }: vscode.WebviewView): void {
    const media = vscode.Uri.joinPath(this.extension, "media");
    const address = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(media, name)).toString();
    webview.options = { enableScripts: true, localResourceRoots: [media] };
    webview.onDidReceiveMessage(this.submit);
    webview.html = `<!DOCTYPE html>
      <html lang="en">
        <meta http-equiv="Content-Security-Policy"
          content="default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}">
        <link rel="stylesheet" href="${address("report.css")}">
        <form>
          <textarea aria-label="Bug report" required spellcheck="false"
            placeholder="Paste a bug report or a stack trace. The first line is its title."></textarea>
          <button title="Ctrl+Enter" disabled>Find suspects</button>
        </form>
        <script src="${address("report.js")}"></script>
      </html>`;
  }
}
