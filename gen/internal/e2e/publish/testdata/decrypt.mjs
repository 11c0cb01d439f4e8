// Decrypts a site's folder into another, from docs/encryption.md alone, with Node's OpenSSL.
// Usage: TESTLORE_KEY=... node decrypt.mjs SITE OUT
import { createDecipheriv, createHmac, hkdfSync } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";

const [site, out] = process.argv.slice(2);
const secret = Buffer.from(process.env.TESTLORE_KEY.replace("tlk_", ""), "hex");
const derive = (info, size) => Buffer.from(hkdfSync("sha256", secret, "", info, size));
const id = derive("testlore id", 4).toString("hex");

function storedName(name) {
  const [, folder, revision] = /^(\w+)\/\w+-(\d+)-/.exec(name);
  const mac = createHmac("sha256", derive("testlore names", 32)).update(name).digest("hex");
  return `${folder}/${id}-${revision}-${mac.slice(0, 32)}.bin`;
}

function decrypt(stored, data) {
  const plain = [];
  for (let at = 12, index = 0; at < data.length; index++) {
    const chunk = data.subarray(at, at + 1024 * 1024 + 16);
    at += chunk.length;
    const nonce = Buffer.from(data.subarray(0, 12));
    nonce.writeUInt32BE((nonce.readUInt32BE(8) ^ index) >>> 0, 8);
    const decipher = createDecipheriv("aes-256-gcm", derive("testlore files", 32), nonce);
    decipher.setAAD(Buffer.concat([Buffer.from(stored), Buffer.of(at === data.length ? 1 : 0)]));
    decipher.setAuthTag(chunk.subarray(-16));
    plain.push(decipher.update(chunk.subarray(0, -16)), decipher.final());
  }
  return Buffer.concat(plain);
}

function write(name, data) {
  mkdirSync(dirname(join(out, name)), { recursive: true });
  writeFileSync(join(out, name), data);
}

const envelope = JSON.parse(readFileSync(join(site, "manifest.json"), "utf8"));
if (envelope.key_id !== id) throw new Error("the site has another key");
const manifest = JSON.parse(gunzipSync(decrypt("manifest.json", Buffer.from(envelope.sealed, "base64"))));
delete manifest.key_id;
delete manifest.viewer;
const text = JSON.stringify(manifest);
write("manifest.json", text);
for (const name of text.match(/data\/[\w.-]+/g)) {
  write(name, decrypt(storedName(name), readFileSync(join(site, storedName(name)))));
}
