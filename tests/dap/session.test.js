// tests/cli/dap.rs runs this, with the binary's path in CYCLESCOPE.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");
const { DebugClient } = require("@vscode/debugadapter-testsupport");
const ts = require("typescript");

const program = path.join(__dirname, "score.asm");
const threadId = 1;

class RecordingClient extends DebugClient {
  received = [];

  dispatch(body) {
    this.received.push(JSON.parse(body));
    super.dispatch(body);
  }

  async move(request, reason, line) {
    const stopped = this.assertStoppedLocation(reason, { path: program, line });
    await Promise.all([stopped, this.send(request, { threadId })]);
  }

  async ask(request, args) {
    return (await this.send(request, args)).body;
  }
}

function typeErrors(file) {
  const options = {
    strict: true,
    allowJs: true,
    noEmit: true,
    skipLibCheck: true,
    types: [],
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.CommonJS,
    paths: {
      protocol: [path.join(__dirname, "node_modules/@vscode/debugprotocol")],
      vscode: [path.join(__dirname, "node_modules/@types/vscode")],
    },
  };
  const errors = ts.getPreEmitDiagnostics(ts.createProgram([file], options));
  return errors.map((error) => ts.flattenDiagnosticMessageText(error.messageText, "\n"));
}

// The protocol's types are generated from its schema, so each message is compiled as a literal.
function protocolErrors(messages) {
  const capital = (word) => word[0].toUpperCase() + word.slice(1);
  const typeOf = ({ event, command, success }) =>
    event ? `${capital(event)}Event` : `${success ? capital(command) : "Error"}Response`;
  const lines = messages.map(
    (message, index) => `const m${index}: P.${typeOf(message)} = ${JSON.stringify(message)};`,
  );
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "cyclescope-"));
  try {
    const file = path.join(folder, "messages.ts");
    fs.writeFileSync(file, ['import { DebugProtocol as P } from "protocol";', ...lines].join("\n"));
    return typeErrors(file);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

test("a whole session", { timeout: 120_000 }, async (context) => {
  const client = new RecordingClient(process.env.CYCLESCOPE, "dap", "cyclescope");
  client.defaultTimeout = 60_000;
  await client.start();
  context.after(() => client.stop());
  const evaluate = async (expression, context) =>
    (await client.ask("evaluate", { expression, context })).result;
  const source = { path: program };

  await client.hitBreakpoint({ program }, { path: program, line: 4 });
  await client.ask("setBreakpoints", { source, breakpoints: [{ line: 10, condition: "B == 2" }] });
  await client.move("continue", "breakpoint", 10);
  assert.equal(await evaluate("X", "watch"), "10 ($0A)");
  const { stackFrames } = await client.ask("stackTrace", { threadId });
  assert.deepEqual(stackFrames.map((frame) => frame.line), [10, 4]);
  await client.ask("setBreakpoints", { source, breakpoints: [] });

  await client.move("stepOut", "step", 5);
  await client.move("stepBack", "step", 4);
  await client.move("stepIn", "step", 9);
  await client.move("next", "step", 10);

  const { dataId } = await client.ask("dataBreakpointInfo", { name: "Score" });
  await client.ask("setDataBreakpoints", { breakpoints: [{ dataId, accessType: "write" }] });
  await client.move("continue", "data breakpoint", 12);
  await client.move("reverseContinue", "data breakpoint", 11);
  assert.match(await evaluate("who [Score]:2", "repl"), /\$0000 -> \$000A/);
  await client.ask("setDataBreakpoints", { breakpoints: [] });

  const { instructions } = await client.ask("disassemble", {
    memoryReference: stackFrames[0].instructionPointerReference,
    instructionOffset: -1,
    instructionCount: 3,
  });
  const bytes = instructions.map((row) => row.instructionBytes);
  assert.deepEqual(bytes, ["BE 3F 15", "30 0A", "BF 3F 15"]);
  const breakpoints = [{ instructionReference: instructions[2].address, condition: "B == 1" }];
  await client.ask("setInstructionBreakpoints", { breakpoints });
  await client.move("continue", "instruction breakpoint", 11);

  const { scopes } = await client.ask("scopes", { frameId: stackFrames[0].id });
  const values = {};
  for (const { name, variablesReference } of scopes) {
    const { variables } = await client.ask("variables", { variablesReference });
    values[name] = Object.fromEntries(variables.map((own) => [own.name, own.value]));
  }
  assert.deepEqual(
    [values.Registers.X, values.Flags.I, values.Timing.cycles, values.Variables.Score],
    ["$001E", "1", String(3 + 2 + 2 * 35 + 8 + 6 + 5), "$0014"],
  );

  const { variablesReference } = scopes[0];
  await client.ask("setVariable", { variablesReference, name: "X", value: "$1234" });
  await client.move("next", "step", 12);
  const memoryReference = "0x3F15";
  await client.ask("writeMemory", { memoryReference, offset: 1, data: btoa("\x56") });
  const { data } = await client.ask("readMemory", { memoryReference, count: 2 });
  assert.equal(atob(data), "\x12\x56");

  await assert.rejects(evaluate("Nonsense", "hover"), /Nonsense/);
  await client.ask("setExceptionBreakpoints", { filters: ["rom-write"] });
  await client.ask("setFunctionBreakpoints", { breakpoints: [{ name: "Start" }] });
  await client.move("restart", "function breakpoint", 2);
  await Promise.all([client.waitForEvent("terminated"), client.terminateRequest()]);

  assert.deepEqual(protocolErrors(client.received), []);
  const wrong = { seq: 1, type: "event", event: "stopped", body: { threadId } };
  assert.match(protocolErrors([wrong]).join(), /reason/);
});

test("the extension fits VS Code's interface", () => {
  assert.deepEqual(typeErrors(path.join(__dirname, "../../editors/vscode/extension.js")), []);
});
