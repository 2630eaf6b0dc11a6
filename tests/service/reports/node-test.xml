<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="an order is described with its total" time="0.002651" classname="test" file="/builds/shop/web/src/client.test.ts"/>
	<!-- tests 1 -->
	<!-- suites 0 -->
	<!-- pass 1 -->
	<!-- fail 0 -->
	<!-- cancelled 0 -->
	<!-- skipped 0 -->
	<!-- todo 0 -->
	<!-- duration_ms 778.628779 -->
</testsuites>
