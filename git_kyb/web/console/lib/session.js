// Who is looking, what the server lets them do, and the schema of entries.

import { request } from "./api.js";
import { currentRoute } from "./route.js";
import { keepTypingFor } from "./typed.js";

export const session = {};

export async function openSession() {
  Object.assign(session, await request("session"), { schema: await request("api/schema") });
  keepTypingFor(JSON.stringify([session.project, session.guest]));
}

/** Whether to offer a write. The server decides whether it is allowed. */
export function can(command) {
  return session.operations.includes(command) && !currentRoute().params.as_of;
}

/** Whether to offer an action on an entry that was read with its `allowed_actions`. */
export const may = (entry, action, command = action) =>
  can(command) && entry.allowed_actions.includes(action);

/** Scopes are shown as they are typed, since a group's name is the user's own. */
export const scopeChoices = () => session.scopes.map((scope) => [scope, scope]);

export function kindNamed(name) {
  return (
    session.schema.kinds.find((kind) => kind.name === name) ?? { name, statuses: [], needs: {}, fields: [] }
  );
}
