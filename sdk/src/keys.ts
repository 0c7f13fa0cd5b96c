import * as crypto from "node:crypto";

import { KeyError } from "./errors.js";
import type { Scheme } from "./receipt.js";

const SHORTEST_SECRET = 32;

/** The keys to trust, as the content of their files. Every one that is given must hold. */
export interface Keys {
  /** An Ed25519 public key in PEM form, as `swapgate public-key` prints it. */
  publicKey?: string | Uint8Array;
  /** The shared secret in `keys/receipt-hmac.key`. */
  hmacKey?: string | Uint8Array;
}

export interface Key {
  scheme: Scheme;
  id: string;
  accepts(message: Buffer, signature: Buffer): boolean;
}

export function loadKeys({ publicKey, hmacKey }: Keys): Key[] {
  const keys: Key[] = [];
  if (publicKey !== undefined) keys.push(ed25519(textOf(publicKey)));
  if (hmacKey !== undefined) keys.push(hmac(textOf(hmacKey)));
  if (keys.length === 0) throw new KeyError("Give a public key or an HMAC key to verify with.");
  return keys;
}

function textOf(content: string | Uint8Array): string {
  return Buffer.from(content).toString().trim();
}

function ed25519(pem: string): Key {
  const problem = "The public key is not an Ed25519 public key in PEM form.";
  let key: crypto.KeyObject;
  try {
    key = crypto.createPublicKey(pem);
  } catch (cause) {
    throw new KeyError(problem, { cause });
  }
  // Node would also derive one from a private key, which a verifier should never be handed.
  if (key.asymmetricKeyType !== "ed25519" || pem.includes("PRIVATE KEY")) {
    throw new KeyError(problem);
  }
  const raw = key.export({ type: "spki", format: "der" }).subarray(-32);
  return {
    scheme: "ed25519",
    id: crypto.createHash("sha256").update(raw).digest().toString("hex", 0, 8),
    accepts: (message, signature) => crypto.verify(null, message, key, signature),
  };
}

function hmac(secret: string): Key {
  if (secret.length < SHORTEST_SECRET || secret.includes("-----BEGIN")) {
    throw new KeyError(`An HMAC key has ${SHORTEST_SECRET} characters or more, and is not PEM.`);
  }
  const sign = (message: Buffer) => crypto.createHmac("sha256", secret).update(message).digest();
  return {
    scheme: "hmac-sha256",
    id: sign(Buffer.from("key id")).toString("hex", 0, 8),
    accepts: (message, signature) =>
      signature.length === 32 && crypto.timingSafeEqual(sign(message), signature),
  };
}
