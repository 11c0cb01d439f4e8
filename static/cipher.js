// @ts-check
// Decrypts the files of an encrypted site with WebCrypto. gen/seal writes them.

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */
/**
 * @typedef {object} Cipher
 * @property {string} key The key, as users keep it.
 * @property {string} id
 * @property {(name: string) => Promise<string>} storedName
 * @property {(stored: string, data: Bytes) => Promise<Bytes>} decrypt Rejects if the file is not as it was written.
 */

const nonceBytes = 12;
const tagBytes = 16;
const sealedChunkBytes = 2 ** 20 + tagBytes;

/** @type {(text: string) => Bytes} */
const utf8 = (text) => new TextEncoder().encode(text);

/** @type {(buffer: ArrayBuffer) => string} */
const toHex = (buffer) => Array.from(new Uint8Array(buffer), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** @type {(text: string) => string | undefined} Finds a key in what was pasted, which may be a whole link. */
export const findKey = (text) => /tlk_[0-9a-f]{64}(?![0-9a-f])/.exec(text.toLowerCase())?.[0];

/** @type {(key: string) => Promise<Cipher>} */
export async function cipherOf(key) {
  const secret = Uint8Array.from(key.slice("tlk_".length).match(/../g) ?? [], (pair) => parseInt(pair, 16));
  const material = await crypto.subtle.importKey("raw", secret, "HKDF", false, ["deriveBits", "deriveKey"]);
  /** @type {(purpose: string) => HkdfParams} */
  const hkdf = (purpose) => ({ name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info: utf8(purpose) });
  const hmac = { name: "HMAC", hash: "SHA-256", length: 256 };
  const [id, nameKey, fileKey] = await Promise.all([
    crypto.subtle.deriveBits(hkdf("testlore id"), material, 32).then(toHex),
    crypto.subtle.deriveKey(hkdf("testlore names"), material, hmac, false, ["sign"]),
    crypto.subtle.deriveKey(hkdf("testlore files"), material, { name: "AES-GCM", length: 256 }, false, ["decrypt"]),
  ]);
  return {
    key,
    id,
    async storedName(name) {
      const [folder, file] = name.split("/");
      const revision = file.split("-")[1];
      const mac = await crypto.subtle.sign("HMAC", nameKey, utf8(name));
      return `${folder}/${id}-${revision}-${toHex(mac.slice(0, 16))}.bin`;
    },
    decrypt: (stored, data) => decrypt(fileKey, stored, data),
  };
}

/** @type {(fileKey: CryptoKey, stored: string, data: Bytes) => Promise<Bytes>} */
async function decrypt(fileKey, stored, data) {
  const body = data.subarray(nonceBytes);
  const count = Math.max(1, Math.ceil(body.length / sealedChunkBytes));
  const chunks = await Promise.all(Array.from({ length: count }, (_, index) => {
    const iv = data.slice(0, nonceBytes);
    const counter = new DataView(iv.buffer, nonceBytes - 4);
    counter.setUint32(0, counter.getUint32(0) ^ index);
    const additionalData = utf8(stored + (index === count - 1 ? "\x01" : "\x00"));
    const chunk = body.subarray(index * sealedChunkBytes, (index + 1) * sealedChunkBytes);
    return crypto.subtle.decrypt({ name: "AES-GCM", iv, additionalData }, fileKey, chunk);
  }));
  const plain = new Uint8Array(body.length - count * tagBytes);
  chunks.forEach((chunk, index) => plain.set(new Uint8Array(chunk), index * (sealedChunkBytes - tagBytes)));
  return plain;
}
