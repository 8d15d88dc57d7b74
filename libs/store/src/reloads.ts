import type { ConfigFingerprint } from '@tgmirror/config';
import { eq, gt, lte, or, sql } from 'drizzle-orm';
import type { Database } from './database.ts';
import { param, params, prepareLazily } from './prepared.ts';
import { reloadRequests, processConfigurations as reports } from './schema/host.ts';

/** What a running service says of its configuration. Stored as JSON, and sent by remote workers. */
export interface ConfigurationReport {
  /** The process's name in leases. */
  name: string;
  /** The path of its configuration file. Null if that is on another host. */
  file: string | null;
  /** The last reload request that it has finished. */
  generation: number;
  /** Why it could not apply its file for that request. */
  reloadError: string | null;
  running: ConfigFingerprint;
  /** Its file as it is now, or why that is invalid. */
  current: ConfigFingerprint | { error: string };
}

/** The reload requests, and the reports of the services that follow them. */
export class Reloads {
  readonly #clock: Database['clock'];
  readonly #sql;

  constructor({ orm, sqlite, clock }: Database) {
    const byName = eq(reports.name, param('name'));
    this.#clock = clock;
    this.#sql = prepareLazily(sqlite, {
      generation: () => orm.select().from(reloadRequests),
      request: () =>
        orm
          .insert(reloadRequests)
          .values({ id: 1, generation: 1 })
          .onConflictDoUpdate({
            target: reloadRequests.id,
            set: { generation: sql`${reloadRequests.generation} + 1` },
          }),
      report: () => orm.select().from(reports).where(byName),
      unexpired: () =>
        orm
          .select()
          .from(reports)
          .where(gt(reports.expiresAt, param('now')))
          .orderBy(reports.name),
      add: () => orm.insert(reports).values(params('name', 'report', 'expiresAt')),
      remove: () => orm.delete(reports).where(or(byName, lte(reports.expiresAt, param('now')))),
    });
  }

  /** The number of reload requests so far. */
  getGeneration(): number {
    return this.#sql.generation.get()?.generation ?? 0;
  }

  /** Whether a service that follows reloads has the database open. */
  hasLocalService(): boolean {
    return this.listReports().some(({ file }) => file !== null);
  }

  /** Returns the new generation. */
  request(): number {
    this.#sql.request.run();
    return this.getGeneration();
  }

  findReport(name: string): { report: ConfigurationReport; expiresAt: number } | undefined {
    const row = this.#sql.report.get({ name });
    return row && { report: row.report as ConfigurationReport, expiresAt: row.expiresAt };
  }

  /** The reports of the running services. */
  listReports(): ConfigurationReport[] {
    return this.#sql.unexpired.all({ now: this.#clock.now() }).map(({ report }) => report as ConfigurationReport);
  }

  saveReport(report: ConfigurationReport, ttlMs: number): void {
    this.removeReport(report.name);
    this.#sql.add.run({ name: report.name, report: JSON.stringify(report), expiresAt: this.#clock.now() + ttlMs });
  }

  /** Also removes every expired report. */
  removeReport(name: string): void {
    this.#sql.remove.run({ name, now: this.#clock.now() });
  }
}
