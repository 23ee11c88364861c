/** @type {import("next").NextConfig} */
const config = {
  agentRules: false,
  poweredByHeader: false,
  images: { unoptimized: true },
  // tsc checks the whole project in a step of its own.
  typescript: { ignoreBuildErrors: true },
  // One static shell serves every task, so nothing is rendered or written to disk while the server runs.
  rewrites: async () => [{ source: "/traces/:task", destination: "/traces/task" }],
};

export default config;
