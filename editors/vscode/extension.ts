// Starts `blazar lsp` for Quasar files and `blazar dap` for their runs. All the work is theirs.
import { dirname } from "node:path";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

const program = (): string => vscode.workspace.getConfiguration("blazar").get("path", "blazar");

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const fileEvents = vscode.workspace.createFileSystemWatcher("**/*.q");
  context.subscriptions.push(
    fileEvents,
    vscode.debug.registerDebugConfigurationProvider("blazar", { resolveDebugConfiguration: completed }),
    vscode.debug.registerDebugAdapterDescriptorFactory("blazar", {
      createDebugAdapterDescriptor: () => new vscode.DebugAdapterExecutable(program(), ["dap"]),
    }),
    vscode.debug.onDidReceiveDebugSessionCustomEvent(async ({ event, body }) => {
      if (event === "blazar.figures") await vscode.env.openExternal(vscode.Uri.parse(body.url));
    }),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("blazar.path")) await startServer(fileEvents);
    }),
  );
  await startServer(fileEvents);
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.dispose();
}

async function startServer(fileEvents: vscode.FileSystemWatcher): Promise<void> {
  await deactivate();
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "quasar" }));
  client = new LanguageClient("Blazar", { command: program(), args: ["lsp"] }, { documentSelector, synchronize: { fileEvents } });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`Cannot start ${program()}. Put Blazar on the PATH, or set blazar.path.`);
  }
}

/** Lets F5 run the file in the editor when there is no launch.json. */
function completed(folder: vscode.WorkspaceFolder | undefined, given: vscode.DebugConfiguration): vscode.DebugConfiguration {
  const file = vscode.window.activeTextEditor?.document.fileName;
  const cwd = folder?.uri.fsPath ?? (file && dirname(file));
  const defaults = { cwd, program: file, liveFigures: !given.figures };
  return { ...defaults, ...given, type: "blazar", request: "launch", name: given.name ?? "Run this file" };
}
