/** The receipt failed the numbered step of docs/receipts.md. */
export class InvalidReceiptError extends Error {
  override name = "InvalidReceiptError";

  constructor(
    readonly step: number,
    reason: string,
  ) {
    super(`The receipt is invalid: ${reason} (step ${step}).`);
  }
}

/** No key was given, or one that cannot be used. This says nothing about the receipt. */
export class KeyError extends Error {
  override name = "KeyError";
}
