// Starts `git kyb lsp`, which does all the work.
const { execFile } = require("node:child_process");
const { homedir } = require("node:os");
const { promisify } = require("node:util");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

// Not the workspace, in which a relative entry of the PATH would find a project's own program.
const options = { cwd: homedir() };
let client;
let starting = Promise.resolve();

async function findProgram() {
  const chosen = vscode.workspace.getConfiguration("gitKyb").get("path").replace(/^~(?=\/)/, homedir());
  let trouble = chosen ? `${chosen} is not there.` : "git kyb is not installed, or not on the PATH.";
  for (const program of chosen ? [chosen] : ["git-kyb", `${homedir()}/.local/bin/git-kyb`]) {
    try {
      await promisify(execFile)(program, ["lsp", "-h"], options);
      return program;
    } catch (error) {
      if (error.code !== "ENOENT") trouble = `${program} cannot run a language server; it may be too old.`;
    }
  }
  const advice =
    process.platform === "win32"
      ? "On Windows it runs only in WSL, so open the folder there."
      : "Run install/quickstart in a checkout of git kyb, or give the program's path.";
  vscode.window.showWarningMessage(`${trouble} ${advice}`, "Give the Path", "Try Again").then((choice) => {
    if (choice === "Give the Path") vscode.commands.executeCommand("workbench.action.openSettings", "gitKyb.path");
    if (choice === "Try Again") restart();
  });
}

async function start() {
  await deactivate();
  const command = await findProgram();
  if (!command) return;
  client = new LanguageClient(
    "gitKyb",
    "git kyb",
    { command, args: ["lsp"], options },
    // Forks have names of their own, so the server is told that a person is at this end.
    { documentSelector: [{ scheme: "file" }], initializationOptions: { editor: true } },
  );
  await client.start();
}

function restart() {
  return (starting = starting.then(start, start));
}

async function record(kind) {
  const editor = vscode.window.activeTextEditor;
  await (client?.isRunning() ? starting : restart());
  if (!editor || !client) return;
  const { start, end } = editor.selection;
  const last = end.line + (end.character > 0 || end.line === start.line ? 1 : 0);
  await vscode.commands.executeCommand("kyb.record", editor.document.uri.toString(), start.line + 1, last, kind);
}

// VS Code keeps a document open for minutes after its last tab is closed.
function tellOfClosedDrafts({ closed }) {
  const open = vscode.window.tabGroups.all.flatMap((group) => group.tabs).map((tab) => String(tab.input?.uri));
  for (const uri of closed.map((tab) => String(tab.input?.uri))) {
    if (client?.isRunning() && uri.includes("/kyb/drafts/") && !open.includes(uri)) {
      vscode.commands.executeCommand("kyb.leave", uri);
    }
  }
}

function activate(context) {
  if (!vscode.workspace.isTrusted) return;
  context.subscriptions.push(
    vscode.commands.registerCommand("gitKyb.decision", () => record("decision")),
    vscode.commands.registerCommand("gitKyb.lesson", () => record("lesson")),
    vscode.commands.registerCommand("gitKyb.restart", restart),
    vscode.window.tabGroups.onDidChangeTabs(tellOfClosedDrafts),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("gitKyb.path") && restart()),
  );
  return restart();
}

async function deactivate() {
  const last = client;
  client = undefined;
  if (last?.isRunning()) await last.dispose();
}

module.exports = { activate, deactivate };
