// Numbers as people read them.

export const number = (value, digits = 0) =>
  value.toLocaleString("en", { maximumFractionDigits: digits });

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const position = ({ lat, lon }) => `${lat.toFixed(5)}, ${lon.toFixed(5)}`;

/** Rounded down, and never 100%: an estimate is not a certainty. */
export const percent = (share) => `${Math.min(99, Math.floor(Math.round(share * 1000) / 10))}%`;

export const distance = (metres) =>
  metres < 1000 ? `${number(metres)} m` : `${number(metres / 1000, metres < 1e4 ? 1 : 0)} km`;

export const duration = (seconds) =>
  seconds < 1 ? `${number(seconds * 1000, seconds < 0.01 ? 1 : 0)} ms` : `${number(seconds, 1)} s`;

export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

/** A reference's file name, with its folder. */
export const shortName = ({ source }) => source.split(/[\\/]/).slice(-2).join("/");
