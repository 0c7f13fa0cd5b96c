/** Exact fractions, not reduced. The denominator is always positive. */
export type Ratio = readonly [numerator: bigint, denominator: bigint];

export function ratio(numerator: number, denominator: number): Ratio {
  return [BigInt(numerator), BigInt(denominator)];
}

/** The decimal that was written, not the double nearest to it. */
export function exact(value: number): Ratio {
  const [mantissa = "", exponent = ""] = value.toExponential().split("e");
  const [whole = "", decimals = ""] = mantissa.split(".");
  const digits = BigInt(whole + decimals);
  const power = BigInt(Number(exponent) - decimals.length);
  return power < 0n ? [digits, 10n ** -power] : [digits * 10n ** power, 1n];
}

export function minus([a, b]: Ratio, [c, d]: Ratio): Ratio {
  return [a * d - c * b, b * d];
}

export function above(left: Ratio, right: Ratio): boolean {
  return minus(left, right)[0] > 0n;
}

/** The whole part of a product that is not negative. */
export function floorTimes([part, whole]: Ratio, count: number): number {
  return Number((part * BigInt(count)) / whole);
}
