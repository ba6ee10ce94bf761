// The controls that narrow a listing. Each stands for one parameter of the URL.

import { h, select } from "../lib/dom.js";
import { setParams } from "../lib/route.js";
import { label } from "../lib/words.js";
import { afterTyping } from "./controls.js";
import { suggestionsFor } from "./suggestions.js";

export const named = (names) => names.map((name) => [name, label(name)]);

export class Filters {
  /** `changed` is called once the URL has the new value. */
  constructor(params, changed) {
    this.params = params;
    this.changed = changed;
  }

  choice(name, text, any, choices) {
    const attributes = {
      id: `filter-${name}`,
      "aria-label": text,
      onchange: this.#setter(name, this.changed),
    };
    return select(attributes, [["", any], ...choices], this.params[name]);
  }

  text(name, text) {
    const oninput = this.#setter(name, afterTyping(this.changed));
    const attributes = { id: `filter-${name}`, "aria-label": text, placeholder: text, autocomplete: "off" };
    const input = h("input", { ...attributes, autocapitalize: "off", value: this.params[name], oninput });
    return [input, name === "tag" && suggestionsFor(input, "tags")];
  }

  flag(name, text) {
    const onchange = this.#setter(name, this.changed);
    return h(
      "label.check",
      h("input", { id: `filter-${name}`, type: "checkbox", checked: name in this.params, onchange }),
      text,
    );
  }

  #setter(name, then) {
    return ({ target }) => {
      setParams({
        [name]: target.type === "checkbox" ? target.checked && "1" : target.value.trim(),
        n: null,
      });
      then();
    };
  }
}

/** From { field: value } to what `where` takes. */
export function where(values) {
  return Object.entries(values).flatMap(([name, value]) => (value ? [`${name}=${value}`] : []));
}
