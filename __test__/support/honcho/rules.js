// What Honcho refuses, and how.

export class Refusal extends Error {
  constructor(status, detail) {
    super(`refused with ${status}`);
    Object.assign(this, { status, detail });
  }
}

export const crash = () => new Refusal(500, "An unexpected error occurred");
export const missing = (what) => new Refusal(404, `${what} was not found`);
/** Like the real one, a schema failure echoes its input whole. */
export const invalid = (type, loc, input) => new Refusal(422, [{ type, loc, msg: type, input }]);

export const LEGAL_ID = /^[a-zA-Z0-9_-]{1,512}$/;
export const END_MARKER = /<\|(endoftext|endofprompt)\|>/;
export const FIM_MARKER = /<\|fim_(prefix|middle|suffix)\|>/;

/** Errs on the high side for text that is not English, as the real tokenizer does. */
export function countTokens(text) {
  return (text.match(/ ?[A-Za-z]{1,8}|\d{1,3}|[^\s]/g) ?? []).length;
}

export function text(value, loc, least, most) {
  if (typeof value !== "string") throw invalid(value === undefined ? "missing" : "string_type", loc, value);
  if (value.length < least) throw invalid("string_too_short", loc, value);
  if (value.length > most && [...value].length > most) throw invalid("string_too_long", loc, value);
  if (!value.isWellFormed()) throw crash();
  return value;
}

export function id(value, loc) {
  if (!LEGAL_ID.test(text(value, loc, 1, 512))) throw invalid("string_pattern_mismatch", loc, value);
  return value;
}

export function batch(value, loc) {
  if (!Array.isArray(value)) throw invalid("list_type", loc, value);
  if (value.length === 0) throw invalid("too_short", loc, value);
  if (value.length > 100) throw invalid("too_long", loc, value);
  return value;
}

export function number(value, loc, fallback, least = 1, most = 100) {
  if (value === undefined || value === null) return fallback;
  if (!(Number(value) >= least)) throw invalid("greater_than_equal", loc, value);
  if (Number(value) > most) throw invalid("less_than_equal", loc, value);
  return Number(value);
}

/** Text that has to be embedded. */
export function embeddable(value, loc, most = Number.POSITIVE_INFINITY) {
  if (typeof value === "string" && !value.isWellFormed()) throw invalid("string_unicode", loc, value);
  text(value, loc, 1, most);
  if (END_MARKER.test(value) || FIM_MARKER.test(value) || countTokens(value) > 8192) {
    throw new Refusal(422, "The text is over the token limit");
  }
  return value;
}

const isObject = (value) => value !== null && typeof value === "object" && !Array.isArray(value);
const depth = (value) => (isObject(value) ? 1 + Math.max(0, ...Object.values(value).map(depth)) : 0);

export function metadata(value, loc) {
  if (value === undefined || value === null) return {};
  if (!isObject(value)) throw invalid("dict_type", loc, value);
  if (Object.keys(value).length > 100 || depth(value) > 5) throw invalid("value_error", loc, value);
  return JSON.parse(JSON.stringify(value), (_, item) => {
    if (typeof item !== "string") return item;
    if (!item.isWellFormed()) throw crash();
    return item.replaceAll("\0", "");
  });
}

/** Honcho keeps times to the microsecond. */
export const microseconds = (time) =>
  Date.parse(time) * 1000 + Number(time.match(/\.\d{3}(\d{3})/)?.[1] ?? 0);

function valueTest(wanted) {
  if (wanted === "*" || wanted?.in?.includes("*")) return () => true;
  if (wanted?.in) {
    const set = new Set(wanted.in);
    return (value) => set.has(value);
  }
  if (wanted?.icontains) return (value) => value.toLowerCase().includes(wanted.icontains.toLowerCase());
  if (typeof wanted?.gte === "number") return (value) => value >= wanted.gte;
  if (wanted?.gte || wanted?.lte) {
    const [from, to] = [wanted.gte ?? "0000", wanted.lte ?? "9999"].map(microseconds);
    return (value) => microseconds(value) >= from && microseconds(value) <= to;
  }
  if (isObject(wanted)) {
    const tests = Object.entries(wanted).map(([key, inner]) => [key, valueTest(inner)]);
    return (value) => tests.every(([key, test]) => test(value?.[key]));
  }
  return (value) => value === wanted;
}

/** Turns a `filters` object into a test of one row. */
export function filter(filters, columns) {
  const tests = Object.entries(filters ?? {}).map(([column, wanted]) => {
    if (["AND", "OR", "NOT"].includes(column)) {
      const inner = wanted.map((one) => filter(one, columns));
      const method = column === "AND" ? "every" : "some";
      return (row) => inner[method]((test) => test(row)) !== (column === "NOT");
    }
    if (!columns.includes(column)) throw new Refusal(422, `${column} cannot be filtered on`);
    const test = valueTest(wanted);
    return (row) => test(row[column]);
  });
  return (row) => tests.every((test) => test(row));
}

export function page(rows, query) {
  const size = number(query.size, ["query", "size"], 50);
  const at = number(query.page, ["query", "page"], 1, 1, Number.POSITIVE_INFINITY);
  const items = (query.reverse === "true" ? rows.toReversed() : rows).slice((at - 1) * size, at * size);
  return { items, total: rows.length, page: at, size, pages: Math.ceil(rows.length / size) };
}
