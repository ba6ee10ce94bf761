// Whether the user is in the middle of something that a redraw would break off.

const PAUSE_MS = 2000;
const OPEN = ["dialog[open]", ":popover-open", "select:open"];
let lastTouch = 0;
let isComposing = false;
let isDragging = false;

export function watchTheUser() {
  const on = (names, listener) =>
    names.forEach((name) => addEventListener(name, listener, { capture: true }));
  on(["keydown", "input", "pointerdown"], () => (lastTouch = Date.now()));
  on(["compositionstart", "compositionend"], ({ type }) => (isComposing = type === "compositionstart"));
  // The element that is dragged may be gone by the time of `dragend`.
  on(["dragstart", "dragend", "drop"], ({ type }) => (isDragging = type === "dragstart"));
}

export function isBusy() {
  // `:is` forgives a selector that the browser does not know.
  const isChoosing = Boolean(document.querySelector(`:is(${OPEN})`));
  const isSelecting = !getSelection().isCollapsed;
  return isChoosing || isSelecting || isComposing || isDragging || Date.now() - lastTouch < PAUSE_MS;
}
