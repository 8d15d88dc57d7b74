// CommonJS, because only `require` loads on first use without making its callers asynchronous.
module.exports = () => require('twitter-text');
