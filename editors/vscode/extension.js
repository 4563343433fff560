// @ts-check
// Tells VS Code how to start `cyclescope dap`.

const vscode = require("vscode");

/**
 * @param {vscode.DebugSession} session
 * @returns {vscode.DebugAdapterExecutable}
 */
function createDebugAdapterDescriptor(session) {
  const folder = session.workspaceFolder?.uri;
  const command = vscode.workspace.getConfiguration("cyclescope", folder).get("path", "cyclescope");
  return new vscode.DebugAdapterExecutable(command, ["dap"], { cwd: folder?.fsPath });
}

/**
 * With no launch.json the configuration is empty, and the open file is debugged.
 * @param {vscode.WorkspaceFolder | undefined} _folder
 * @param {vscode.DebugConfiguration} configuration
 * @returns {vscode.DebugConfiguration}
 */
function resolveDebugConfiguration(_folder, configuration) {
  if (configuration.request) {
    return configuration;
  }
  const openFile = { type: "cyclescope", request: "launch", name: "Debug this file" };
  return { ...configuration, ...openFile, program: "${file}", stopOnEntry: true };
}

/**
 * @param {vscode.ExtensionContext} context
 * @returns {void}
 */
exports.activate = function (context) {
  const { debug } = vscode;
  context.subscriptions.push(
    debug.registerDebugAdapterDescriptorFactory("cyclescope", { createDebugAdapterDescriptor }),
    debug.registerDebugConfigurationProvider("cyclescope", { resolveDebugConfiguration }),
  );
};
