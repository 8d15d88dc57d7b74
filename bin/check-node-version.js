// npm only warns about `engines`, and an older Node fails with an unrelated error or crashes.
// Entry points import this module first. It must use no syntax that an older Node rejects.
if (Number.parseInt(process.versions.node, 10) < 26) {
  console.error(`error: tgmirror needs Node 26 or later, and this is ${process.version}. Get it from nodejs.org.`);
  process.exit(1);
}
