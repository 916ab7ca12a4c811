// Makes the server's own Python environment from the wheel that the extension carries.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

const PROBE_MS = 15_000;
const INSTALL_MS = 15 * 60_000;
const WINDOWS = process.platform === "win32";
/** Known versions come first, since onnxruntime may have no build for the newest Python. */
const NAMES = [
  "python3.14",
  "python3.13",
  "python3.12",
  "python3.11",
  "python3",
  "python",
  ...(WINDOWS ? ["py"] : []),
];
const IS_USABLE = "import sys, ensurepip, venv; sys.exit(sys.version_info < (3, 11))";

export class Environment {
  /** Also the working folder of every process, so that no file of the workspace can shadow a module. */
  readonly home: string;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.home = context.globalStorageUri.fsPath;
  }

  /** The environment's interpreter. One that is missing, outdated or broken is made anew. */
  async python(): Promise<string> {
    const dist = this.context.asAbsolutePath("dist");
    const wheel = path.join(
      dist,
      (await fs.readdir(dist)).find((name) => name.endsWith(".whl")) ?? "bugsieve.whl",
    );
    const name = `env-${createHash("sha256")
      .update(await fs.readFile(wheel))
      .digest("hex")
      .slice(0, 12)}`;
    const folder = path.join(this.home, name);
    await fs.mkdir(this.home, { recursive: true });
    if (!(await this.works(folder))) {
      const base = await this.findPython();
      await vscode.window.withProgress(
        { location: vscode.ProgressLocation.Notification, title: "Setting up bugsieve" },
        (progress) => this.install(base, wheel, folder, progress),
      );
      const outdated = (await fs.readdir(this.home)).filter(
        (other) => other.startsWith("env-") && other !== name,
      );
      await Promise.allSettled(
        outdated.map((other) => fs.rm(path.join(this.home, other), { recursive: true })),
      );
    }
    return interpreter(folder);
  }

  private async run(program: string, args: string[], timeout: number): Promise<void> {
    const running = promisify(execFile)(program, ["-I", ...args], {
      cwd: this.home,
      timeout,
      killSignal: "SIGKILL",
    });
    running.child.stdin?.end();
    await running;
  }

  private async succeeds(program: string, code: string): Promise<boolean> {
    return this.run(program, ["-c", code], PROBE_MS).then(
      () => true,
      () => false,
    );
  }

  private works(folder: string): Promise<boolean> {
    return this.succeeds(interpreter(folder), "import bugsieve.lsp.server");
  }

  private async findPython(): Promise<string> {
    const chosen = vscode.workspace.getConfiguration("bugsieve").get<string>("python");
    for (const name of chosen ? [chosen] : NAMES) {
      const usable = await this.succeeds(name, IS_USABLE);
      this.log.info(`${name} is ${usable ? "usable" : "missing, older than 3.11 or without venv"}`);
      if (usable) return name;
    }
    const lack = chosen ? `${chosen} is not a usable Python` : "no usable Python was found";
    throw new Error(
      `${lack}. Install Python 3.11 to 3.14, with its venv module, or set bugsieve.python to one.`,
    );
  }

  /** Built aside and then renamed, so that neither a second window nor a crash meets half of one. */
  private async install(
    base: string,
    wheel: string,
    folder: string,
    progress: vscode.Progress<{ message: string }>,
  ) {
    const partial = await fs.mkdtemp(path.join(this.home, "partial-"));
    try {
      progress.report({ message: "making its Python environment" });
      await this.run(base, ["-m", "venv", partial], INSTALL_MS);
      progress.report({ message: "installing its libraries" });
      await this.run(
        interpreter(partial),
        ["-m", "pip", "install", "--quiet", "--no-input", wheel],
        INSTALL_MS,
      );
      if (await this.works(folder)) return;
      await fs.rm(folder, { recursive: true, force: true });
      await fs.rename(partial, folder);
    } catch (error) {
      this.log.error(String(error));
      throw new Error(
        "its libraries could not be installed. Check pip's access to the network, " +
          "or set bugsieve.python to a Python from 3.11 to 3.14.",
        { cause: error },
      );
    } finally {
      await fs.rm(partial, { recursive: true, force: true });
    }
  }
}

function interpreter(folder: string): string {
  return path.join(folder, WINDOWS ? "Scripts/python.exe" : "bin/python");
}
