// Written by git kyb agent install. It hands OpenCode's events to git-kyb, and adds the answers.
import { execFile } from "node:child_process";

const COMMANDS = $commands;
const TOOLS = ["read", "edit", "multiedit", "write", "patch", "apply_patch", "bash"];

export const KybPlugin = async ({ directory }) => {
  // For each conversation, why it needs the brief; empty once it has had it.
  const briefDue = new Map();

  // Gives the text for the model. Whatever goes wrong, such as a missing git-kyb, gives none.
  const ask = (event, session, more) =>
    new Promise((resolve) => {
      const [program, ...words] = COMMANDS[event].split(" ");
      const child = execFile(program, words, { timeout: 10000 }, (_, output) => resolve(output));
      child.stdin.on("error", () => {});
      child.stdin.end(JSON.stringify({ session_id: session, cwd: directory, ...more }));
    })
      .then((output) => JSON.parse(output).context ?? "")
      .catch(() => "");

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const source = briefDue.get(sessionID) ?? "startup";
      briefDue.set(sessionID, "");
      const prompt = typed.map((part) => part.text).join("\n");
      const texts = [
        source && (await ask("start", sessionID, { source })),
        await ask("prompt", sessionID, { prompt }),
      ];
      const text = texts.filter(Boolean).join("\n");
      // Parts are ordered by their ids, so this one follows the last.
      const id = (parts.at(-1)?.id ?? "prt_" + message.id) + "kyb";
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!TOOLS.includes(tool) || typeof result?.output !== "string") return;
      const response = tool === "bash" ? { output: result.output, exit_code: result.metadata?.exit } : {};
      const text = await ask("tool", sessionID, { tool_name: tool, tool_input: args, tool_response: response });
      if (text) result.output += "\n\n" + text;
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      if (/knowledge-proposals/i.test(text)) await ask("stop", sessionID, { text });
    },

    event: async ({ event }) => {
      if (event.type !== "session.compacted") return;
      briefDue.set(event.properties.sessionID, "compact");
      await ask("compact", event.properties.sessionID);
    },
  };
};
