// Starts, watches and restarts the language server.
import * as vscode from "vscode";
import {
  CloseAction,
  DidChangeConfigurationNotification,
  ErrorAction,
  LanguageClient,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";
import { Environment } from "./environment";
import { Status } from "./status";
import { AlreadyShown, messageOf, showError, withoutIcons } from "./text";

export interface Place {
  uri: string;
  position: { line: number; character: number };
}

const SETTINGS = ["diagnostics", "ranker", "endpoint", "endpointModel", "lmModel", "classpath", "budget"];
const MAX_CRASHES = 3;
const CRASH_WINDOW_MS = 180_000;
const JAVA = ["file", "untitled"].map((scheme) => ({ scheme, language: "java" }));
const IN_JAVA = { languageId: "java" };

/** Returns only the settings that the user set: a default must not override the project's bugsieve.toml. */
function chosenSettings(): Record<string, unknown> {
  const configuration = vscode.workspace.getConfiguration("bugsieve");
  const values = SETTINGS.map((name): [string, unknown] => {
    const found = configuration.inspect(name);
    const isSet =
      (found?.workspaceValue ?? found?.globalValue) !== undefined ||
      configuration.get(name) !== found?.defaultValue;
    return [
      name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`),
      isSet ? configuration.get(name) : undefined,
    ];
  });
  const encoding = vscode.workspace.getConfiguration("files", IN_JAVA).get<string>("encoding");
  if (encoding !== "utf8") values.push(["encoding", encoding]);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}

export class Server {
  private starting: Promise<LanguageClient> | undefined;
  private crashes: number[] = [];
  private readonly status = new Status(JAVA);
  private readonly environment: Environment;
  private readonly settingsFiles = vscode.workspace.createFileSystemWatcher("**/{bugsieve.toml,.gitignore}");

  constructor(
    context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    /** The server's commands that the extension shows in its own way. */
    private readonly overrides: Record<string, (place: Place) => Promise<void>>,
  ) {
    this.environment = new Environment(context, log);
    context.subscriptions.push(
      this.status,
      this.settingsFiles,
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.restart().catch(showError)),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("bugsieve.python")) this.restart().catch(showError);
        else if (
          change.affectsConfiguration("bugsieve") ||
          change.affectsConfiguration("files.encoding", IN_JAVA)
        )
          this.configure().catch(showError);
      }),
    );
  }

  /** The running client. After a failed start, each call tries again. */
  client(): Promise<LanguageClient> {
    return (this.starting ??= this.start().catch((error: unknown) => {
      this.starting = undefined;
      this.status.failed();
      void this.offerRemedies(error);
      throw new AlreadyShown();
    }));
  }

  async stop(): Promise<void> {
    const client = await this.starting?.catch(() => undefined);
    this.starting = undefined;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(String(error));
    });
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.client();
  }

  /** Restarts a crashed server, remaking its environment if need be. After several crashes it asks the user. */
  private recover(): void {
    this.crashes = [...this.crashes.filter((time) => Date.now() - time < CRASH_WINDOW_MS), Date.now()];
    if (this.crashes.length <= MAX_CRASHES) {
      setTimeout(() => void this.restart().catch(showError));
    } else {
      setTimeout(() => void this.stop());
      void this.offerRemedies(new Error("the server keeps stopping."));
    }
  }

  private async configure(): Promise<void> {
    const client = await this.starting;
    await client?.sendNotification(DidChangeConfigurationNotification.type, {
      settings: { bugsieve: chosenSettings() },
    });
  }

  private async offerRemedies(error: unknown): Promise<void> {
    const choice = await vscode.window.showErrorMessage(
      messageOf(error),
      "Retry",
      "Open settings",
      "Show logs",
    );
    if (choice === "Retry") await this.restart().catch(showError);
    if (choice === "Open settings")
      await vscode.commands.executeCommand("workbench.action.openSettings", "bugsieve.python");
    if (choice === "Show logs") this.log.show();
  }

  private async start(): Promise<LanguageClient> {
    this.status.starting();
    const command = await this.environment.python();
    this.log.info(`Starting the server with ${command}`);
    const client = new LanguageClient(
      "bugsieve",
      { command, args: ["-I", "-m", "bugsieve", "serve"], options: { cwd: this.environment.home } },
      {
        documentSelector: JAVA,
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationOptions: () => ({ trusted: vscode.workspace.isTrusted, settings: chosenSettings() }),
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue }),
          closed: () => {
            this.recover();
            return { action: CloseAction.DoNotRestart, handled: true };
          },
        },
        synchronize: { fileEvents: this.settingsFiles },
        middleware: {
          executeCommand: (name, args, next): unknown =>
            this.overrides[name]?.(args[0] as Place).catch(showError) ?? next(name, args),
          provideCodeActions: async (document, range, context, token, next) => {
            const actions = await next(document, range, context, token);
            for (const action of actions ?? []) action.title = withoutIcons(action.title);
            return actions;
          },
        },
      },
    );
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) this.status.ready();
      else if (newState === State.Starting) this.status.starting();
      else this.status.failed();
    });
    await client.start();
    return client;
  }
}
