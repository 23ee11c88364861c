import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

/** Runs axe in both themes. With SCREENSHOTS set to a folder, it also saves a picture of each. */
export async function inspect(page: Page, name: string) {
  await expect(page.getByText(/^(Loading|Checking).*…$/)).toHaveCount(0);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}.png` });
    const axe = new AxeBuilder({ page }).setLegacyMode();
    // The themes differ only in colour.
    const { violations } = await (
      colorScheme === "dark" ? axe.withRules(["color-contrast", "link-in-text-block"]) : axe
    ).analyze();
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
    expect.soft(found, `${name}, ${colorScheme}`).toEqual([]);
  }
  expect
    .soft(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), `${name} fits the screen`)
    .toBe(0);
}
