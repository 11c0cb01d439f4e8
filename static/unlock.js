// @ts-check
// Gets the key of an encrypted site: from the link, from the browser's storage, or by asking.
import { cipherOf, findKey } from "./cipher.js";

/** @typedef {import("./cipher.js").Cipher} Cipher */

/** @type {string | undefined} */
let keyOfLink;

/** @type {(() => void) | undefined} Set while the prompt is open. */
let onKeyInLink;

/** Moves a key out of the address, before anything else can see, copy or bookmark it. */
export function takeKeyFromLink() {
  const [parameter, separator] = /([#?&])key=tlk_[^&]*&?/i.exec(location.hash) ?? [];
  if (!parameter) return;
  keyOfLink = parameter;
  const address = new URL(location.href);
  address.hash = location.hash.replace(parameter, separator).replace(/[?&]$/, "");
  history.replaceState(null, "", address);
  onKeyInLink?.();
}

/** @type {(id: string) => string} Sites that share an origin share its storage, so each key has its own entry. */
const entryOf = (id) => "testlore-key-" + id;

/** @type {<T>(use: () => T) => T | undefined} A sandbox, or a setting, can forbid storage. */
function withStorage(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** @type {(id: string) => void} */
export function forgetKey(id) {
  withStorage(() => sessionStorage.removeItem(entryOf(id)));
  withStorage(() => localStorage.removeItem(entryOf(id)));
}

/** @type {(id: string, text: string | null | undefined) => Promise<Cipher | undefined>} */
async function tryKey(id, text) {
  const key = findKey(text ?? "");
  const cipher = key ? await cipherOf(key) : undefined;
  return cipher?.id === id ? cipher : undefined;
}

/** @type {Map<string, Promise<Cipher>>} */
const ciphers = new Map();

/** @type {(id: string, parsed: Promise<unknown>) => Promise<Cipher>} Stays pending until the key is known. */
export function unlock(id, parsed) {
  const cipher = ciphers.get(id) ?? findCipher(id, parsed);
  ciphers.set(id, cipher);
  return cipher;
}

/** @type {(id: string, parsed: Promise<unknown>) => Promise<Cipher>} */
async function findCipher(id, parsed) {
  const kept = withStorage(() => sessionStorage.getItem(entryOf(id)) ?? localStorage.getItem(entryOf(id)));
  const known = crypto.subtle ? await tryKey(id, keyOfLink) ?? await tryKey(id, kept) : undefined;
  if (!known) await parsed;
  const cipher = known ?? await ask(id);
  keyOfLink = undefined;
  withStorage(() => sessionStorage.setItem(entryOf(id), cipher.key)); // so that a reload does not ask again
  return cipher;
}

/** @type {(id: string) => Promise<Cipher>} */
function ask(id) {
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById("unlock"));
  const form = /** @type {HTMLFormElement} */ (document.importNode(template.content, true).firstElementChild);
  const [field, remember] = form.querySelectorAll("input");
  const [problem, sharers, fields] = ["[role=alert]", ".sharers", "fieldset"].map(
    (selector) => /** @type {HTMLElement} */ (form.querySelector(selector)));
  sharers.textContent = location.host ? "Other pages on " + location.host : "Other files that you open in this browser";
  document.documentElement.classList.add("locked");
  document.body.append(form);
  field.focus();
  if (!crypto.subtle) {
    fields.hidden = true;
    problem.textContent = "Browsers do not decrypt on plain HTTP, where anyone on the network could change this page "
      + "and take the key. Open it over HTTPS, on localhost, or from a downloaded copy.";
  } else if (keyOfLink) {
    problem.textContent = "The key in this link does not fit. It may have been cut short, or changed since.";
  }
  return new Promise((resolve) => {
    /** @type {(text: string) => Promise<void>} */
    async function offer(text) {
      const cipher = await tryKey(id, text);
      if (!cipher) {
        problem.textContent = findKey(text) ? "That is not this report's key. The key may have been changed."
          : "That is not a whole key. A key is tlk_ and 64 letters and digits.";
        field.select();
        return;
      }
      if (remember.checked) withStorage(() => localStorage.setItem(entryOf(id), cipher.key));
      onKeyInLink = undefined;
      form.remove();
      document.documentElement.classList.remove("locked");
      resolve(cipher);
    }
    onKeyInLink = () => crypto.subtle && void offer(keyOfLink ?? "");
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      void offer(field.value);
    });
  });
}
