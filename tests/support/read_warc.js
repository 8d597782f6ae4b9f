// node read_warc.js WARCIO FILE...: prints the files' records and index as warcio reads them.
const fs = require("fs");
const path = require("path");
const { WARCParser, CDXIndexer } = require(process.argv[2]);

async function main() {
  const records = [];
  const index = [];
  for (const file of process.argv.slice(3)) {
    const filename = path.basename(file);
    const parser = new WARCParser(fs.createReadStream(file));
    for await (const record of parser) {
      const http = record.httpHeaders;
      records.push({
        filename,
        offset: parser.offset,
        fields: Object.fromEntries(record.warcHeaders.headers),
        line: http ? http.statusline : null,
        headers: http ? Object.fromEntries(http.headers) : {},
        // With true, warcio undoes the chunks and the encoding that the head names.
        body: Buffer.from(await record.readFully(true)).toString("base64"),
      });
    }
    const files = [{ filename, reader: fs.createReadStream(file) }];
    for await (const entry of new CDXIndexer().iterIndex(files)) index.push(entry);
  }
  console.log(JSON.stringify({ records, index }));
}

main();
