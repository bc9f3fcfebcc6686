// The source imports the hook file's validators, which are generated and not committed.
export { generateSchema as setup } from '../../scripts/generate-schema';
