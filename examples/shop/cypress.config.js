export default {
  e2e: {
    baseUrl: 'http://localhost:4710',
    supportFile: false,
    fixturesFolder: false,
  },
}
