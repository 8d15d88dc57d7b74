export * from './fixture.ts';
export * from './updates.ts';
