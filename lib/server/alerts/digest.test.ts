import { expect, test } from "vitest";
import { nextDigestAt } from "./digest";

test.each([
  ["2027-01-04T08:59:59Z", 9, "UTC", "2027-01-04T09:00:00.000Z"],
  ["2027-01-04T09:00:00Z", 9, "UTC", "2027-01-05T09:00:00.000Z"],
  ["2027-01-04T12:00:00Z", 0, "Asia/Kathmandu", "2027-01-04T18:15:00.000Z"],
  // The clocks skip 02:00 in spring, and show it twice in autumn.
  ["2027-03-27T12:00:00Z", 2, "Europe/Berlin", "2027-03-28T01:00:00.000Z"],
  ["2027-10-31T00:00:01Z", 2, "Europe/Berlin", "2027-11-01T01:00:00.000Z"],
])("after %s, a digest at %i in %s is due at %s", (after, hour, timeZone, due) => {
  expect(nextDigestAt(new Date(after), { hour, timeZone })?.toISOString()).toBe(due);
});
