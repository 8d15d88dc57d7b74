import type { Database } from '../database.ts';
import type { Leases } from '../leases.ts';
import { Accounts } from './accounts.ts';
import { ActiveAccounts } from './active-accounts.ts';
import { Albums } from './albums.ts';
import { Attempts } from './attempts.ts';
import { BackfillQueries } from './backfill-queries.ts';
import { ConsoleQueries } from './console-queries.ts';
import { Logins } from './logins.ts';
import { PublicationListing } from './publication-listing.ts';
import { Publications } from './publications.ts';
import { Reports } from './reports.ts';
import { Restores } from './restores.ts';
import { Routes } from './routes.ts';
import { Sources } from './sources.ts';
import { UnverifiedPublications } from './unverified-publications.ts';
import { WaitingPublications } from './waiting-publications.ts';

/** The repositories of accounts, routes and publications. */
export class SocialStore {
  readonly accounts: Accounts;
  readonly activeAccounts: ActiveAccounts;
  readonly routes: Routes;
  readonly restores: Restores;
  readonly sources: Sources;
  readonly publications: Publications;
  readonly attempts: Attempts;
  readonly albums: Albums;
  readonly waitingPublications: WaitingPublications;
  readonly unverifiedPublications: UnverifiedPublications;
  readonly logins: Logins;
  readonly reports: Reports;
  readonly listing: PublicationListing;
  readonly console: ConsoleQueries;
  readonly backfill: BackfillQueries;

  constructor(db: Database, leases: Leases) {
    this.accounts = new Accounts(db);
    this.activeAccounts = new ActiveAccounts(db);
    this.routes = new Routes(db);
    this.restores = new Restores(db);
    this.sources = new Sources(db);
    this.attempts = new Attempts(db);
    this.publications = new Publications(db, this.attempts);
    this.albums = new Albums(db);
    this.waitingPublications = new WaitingPublications(db);
    this.unverifiedPublications = new UnverifiedPublications(db);
    this.logins = new Logins(db, leases);
    this.reports = new Reports(db);
    this.console = new ConsoleQueries(db);
    this.backfill = new BackfillQueries(db);
    this.listing = new PublicationListing(db, this.accounts);
  }
}
