# mypy: disable-error-code="import-untyped,import-not-found,misc"
"""Crawls one site breadth-first with Scrapy, taking each page's text and links: scrapy_site.py URL IN_FLIGHT"""

import sys
from collections.abc import Iterator
from urllib.parse import urlsplit

from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor

VISIBLE_TEXT = "//body//text()[not(parent::script or parent::style)]"


class OneSite(Spider):
    name = "one-site"
    links = LinkExtractor()

    def parse(self, response: Response) -> Iterator[Request | dict[str, str]]:
        if not isinstance(response, HtmlResponse):
            return
        yield {"url": response.url, "text": " ".join(response.xpath(VISIBLE_TEXT).getall())}
        own = urlsplit(self.start_urls[0]).netloc
        yield from (
            Request(link.url) for link in self.links.extract_links(response) if urlsplit(link.url).netloc == own
        )


def main() -> None:
    url, in_flight = sys.argv[1], int(sys.argv[2])
    settings = {
        "CONCURRENT_REQUESTS": in_flight,
        "CONCURRENT_REQUESTS_PER_DOMAIN": in_flight,
        "DEPTH_PRIORITY": 1,
        "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
        "DOWNLOAD_DELAY": 0,
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "METAREFRESH_ENABLED": False,
    }
    process = CrawlerProcess(settings)
    # Keeps a redirect from leaving the host.
    process.crawl(OneSite, start_urls=[url], allowed_domains=[urlsplit(url).hostname])
    process.start()


if __name__ == "__main__":
    main()
